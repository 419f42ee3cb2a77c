// Starts the page.

import { ask } from "./api.js";
import { setUpComparison } from "./comparison.js";
import { setUpControls } from "./controls.js";
import { $, fill, html, set } from "./dom.js";
import { setUpExport, showExport } from "./export.js";
import { count, counted } from "./format.js";
import { keepNotices, showError, showNotices } from "./messages.js";
import { setUpSearch } from "./search.js";
import { State } from "./state.js";
import { setUpStudy } from "./study.js";
import { setUpTheme } from "./theme.js";

function describe({ name, against, words, title }) {
  if (!against) return [html("b", {}, name), ` · ${counted(words, "word")} · ${title}`];
  return [html("b", {}, name), " against ", html("b", {}, against), ` · ${count(words)} shared words`];
}

function setUpViews(state) {
  let shown;
  state.watch(() => {
    for (const view of ["neighbors", "study"]) {
      $(`#${view}`).hidden = view !== state.view;
      set(state.link($(`#to-${view}`), { view }), { "aria-current": view === state.view ? "page" : null });
    }
    document.title = `${state.view === "study" ? "Study" : state.settings.query} · embexplore`;
    if (shown === state.view) return;
    shown = state.view;
    showError(null);
    showNotices([]);
    showExport(null);
    scrollTo(0, 0);
  });
}

function start(model) {
  const state = new State(model.start);
  fill($("#model"), describe(model));
  keepNotices(model.notices);
  setUpViews(state);
  setUpControls(state, model);
  setUpSearch(state);
  setUpExport();
  setUpComparison(state, model);
  setUpStudy(state, model);
}

setUpTheme();
ask("model").then(start, (error) => showError(error.message));

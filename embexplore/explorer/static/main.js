// Starts the page. Each view has a section, which names its module. A module exports:
//   setUp(state, model)  called once, whichever view is on show
//   settings             optional: the only controls that it shows. Otherwise it has all that are in use
//   addressKeys          optional: what it keeps in the address for itself, with the first values

import { ask } from "./api.js";
import { setUpControls } from "./controls.js";
import { $, $$, fill, html, set } from "./dom.js";
import { setUpExport, showExport } from "./export.js";
import { count, counted } from "./format.js";
import { keepNotices, showError, showNotices } from "./messages.js";
import { setUpSearch } from "./search.js";
import { State } from "./state.js";
import { setUpTheme } from "./theme.js";

const sections = $$("[data-script]");

/** Each view's module, by name. */
async function loadViews() {
  const load = async ({ id, dataset }) => [id, await import(`./${dataset.script}`)];
  return Object.fromEntries(await Promise.all(sections.map(load)));
}

function describe({ name, against, words, title }) {
  if (!against) return [html("b", {}, name), ` · ${counted(words, "word")} · ${title}`];
  return [html("b", {}, name), " against ", html("b", {}, against), ` · ${count(words)} shared words`];
}

function setUpNavigation(state, views) {
  state.watchAddress(() => {
    for (const view of Object.keys(views)) {
      set(state.link($(`#to-${view}`), { view }), { "aria-current": view === state.view ? "page" : null });
    }
  });
  let shown;
  state.watch(() => {
    const subject = state.view === sections[0].id ? state.settings.query : $(`#to-${state.view}`).textContent;
    document.title = `${subject} · embexplore`;
    if (shown === state.view) return;
    shown = state.view;
    for (const section of sections) section.hidden = section.id !== shown;
    showError(null);
    showNotices([]);
    showExport(null);
    scrollTo(0, 0);
  });
}

function start([model, views]) {
  const keys = Object.assign({}, ...Object.values(views).map((view) => view.addressKeys));
  const state = new State(model.start, Object.keys(views), keys);
  fill($("#model"), describe(model));
  keepNotices(model.notices);
  setUpNavigation(state, views);
  setUpControls(state, model, views);
  setUpSearch(state);
  setUpExport();
  for (const view of Object.values(views)) view.setUp(state, model);
}

setUpTheme();
addEventListener("restarted", () => location.reload());
Promise.all([ask("model"), loadViews()]).then(start, (error) => showError(error.message));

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

const RESTARTED = "The explorer was restarted, so this page was reloaded. It shows the model named above.";
const wasRestarted = history.state?.wasRestarted;
const sections = $$("[data-script]");

/** Each view's module, by name. */
async function loadViews() {
  const load = async ({ id, dataset }) => [id, await import(`./${dataset.script}`)];
  return Object.fromEntries(await Promise.all(sections.map(load)));
}

function describe({ folder, name, against, words, title }) {
  const first = html("b", {}, name);
  if (against) return [first, " against ", html("b", {}, against), ` · ${count(words)} shared words`];
  const place = folder && html("span", { title: folder.path }, `${folder.name}/`);
  return [place, first, ` · ${counted(words, "word")} · ${title}`];
}

/** The browser keeps the keyboard's focus clear of the footer, once it knows the footer's height. */
function measureFooter() {
  const footer = $("#export");
  const measure = () => document.documentElement.style.setProperty("--footer", `${footer.offsetHeight}px`);
  new ResizeObserver(measure).observe(footer);
}

/** The server that sent this page has given way to another, which may hold another model. */
function reload() {
  history.replaceState({ wasRestarted: true }, "");
  location.reload();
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
  keepNotices(wasRestarted ? [RESTARTED, ...model.notices] : model.notices);
  setUpNavigation(state, views);
  setUpControls(state, model, views);
  setUpSearch(state);
  setUpExport();
  for (const view of Object.values(views)) view.setUp(state, model);
}

setUpTheme();
measureFooter();
addEventListener("restarted", reload);
Promise.all([ask("model"), loadViews()]).then(start, (error) => showError(error.message));

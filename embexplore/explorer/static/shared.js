// Starts a shared page: the Neighbours view, with its answers stored in the file and no server.

import { AnswerView, addressKeys } from "./answer.js";
import { $, fill, html, set } from "./dom.js";
import { counted } from "./format.js";
import { showError, showNotices } from "./messages.js";
import { State } from "./state.js";
import { setUpTheme } from "./theme.js";

const model = JSON.parse($("#data").textContent);
const queries = new Map(model.queries.map((query) => [query.name, query]));
const widths = model.widths.map(String);
const start = { query: model.queries[0].name, dims: String(model.dims) };

const isStored = ({ query = start.query, dims = start.dims }) => queries.has(query) && widths.includes(dims);

/** Leads only to the answers that the page has. */
class SharedState extends State {
  go(changes) {
    if (isStored(changes)) super.go(changes);
  }

  link(anchor, changes) {
    return isStored(changes) ? super.link(anchor, changes) : anchor;
  }

  /** In a frame, as in a notebook, the history is the outer page's. Some viewers of files allow none. */
  writeAddress(...address) {
    if (window !== top) return;
    try {
      super.writeAddress(...address);
    } catch {}
  }
}

function setUpQueries(state) {
  const buttons = model.queries.map(({ name, shown }) => {
    const button = html("button", { type: "button", title: shown }, html("bdi", {}, shown));
    button.onclick = () => state.go({ query: name });
    state.watch(() => set(button, { "aria-pressed": name === state.settings.query }));
    return button;
  });
  fill($("#queries"), buttons);
}

function setUpSlider(state) {
  const slider = $("#slider");
  const shareOf = (place) => place / (widths.length - 1);
  const stops = widths.map((dims, place) => {
    const stop = html("span", {}, dims);
    stop.style.setProperty("--share", shareOf(place));
    stop.onclick = () => state.go({ dims });
    return stop;
  });
  fill($("#stops"), stops);
  slider.max = widths.length - 1;
  slider.oninput = () => state.preview({ dims: widths[slider.value] });
  slider.onchange = () => state.settle();
  state.watch(() => {
    const place = widths.indexOf(state.settings.dims);
    slider.value = place;
    slider.style.setProperty("--share", shareOf(place));
    set(slider, { "aria-valuetext": counted(Number(state.settings.dims), "dimension") });
    stops.forEach((stop, at) => stop.classList.toggle("chosen", at === place));
  });
}

function show(view, state) {
  const { shown, answers } = queries.get(state.settings.query);
  const answer = answers[widths.indexOf(state.settings.dims)];
  document.title = `${shown} · embexplore`;
  showError(answer.error ?? null);
  showNotices(answer.notices ?? []);
  if (answer.error) $("#answer").hidden = true;
  else view.show(answer);
}

const state = new SharedState(start, ["neighbors"], addressKeys);
// An address may have been edited, or made for another page of this name.
state.watch(() => {
  if (!isStored(state.settings)) state.preview(start);
});
const view = new AnswerView(state, model);
setUpTheme();
setUpQueries(state);
if (widths.length > 1) setUpSlider(state);
else $("#width").hidden = true;
$("#controls").hidden = false;
state.watch(() => show(view, state));

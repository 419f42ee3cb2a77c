// The Map view: asks for the layout, shows its progress, and then joins the map's parts.

import { $ } from "./dom.js";
import { count, counted } from "./format.js";
import { Job, showProgress } from "./job.js";
import { FIRST_MODE, setUpColors } from "./map-colors.js";
import { setUpInput } from "./map-input.js";
import { Picture } from "./map-picture.js";
import { Pointing } from "./map-pointing.js";
import { Words } from "./map-words.js";
import { showError } from "./messages.js";

export const addressKeys = { color: FIRST_MODE };

export function setUp(state, model) {
  let isOpen = false;
  let hasAsked = false;

  const job = new Job("map/layout", (status) => {
    if (status.layout) open(status.layout);
    else showWaiting(status);
  });

  function showWaiting(status) {
    const isRunning = status.state === "running";
    if (state.view === "map") showError(status.message);
    $("#map-start").hidden = false;
    $("#map-offer").textContent = isRunning
      ? "It is laid out once, which can take a few minutes, and then kept. The other views work meanwhile."
      : "It is not laid out yet. That can take a few minutes, and the result is kept.";
    showProgress($("#map-progress"), isRunning ? status : null);
    const button = $("#map-button");
    button.textContent = isRunning ? "Cancel" : "Lay out the map";
    button.classList.toggle("primary", !isRunning);
    button.onclick = () => (isRunning ? job.cancel() : job.start());
  }

  function open(layout) {
    if (isOpen) return;
    isOpen = true;
    const hadFocus = document.activeElement === $("#map-button");
    $("#map-start").hidden = true;
    $("#map-result").hidden = false;
    $("#map-caption").textContent = caption(layout, model);
    const words = new Words(layout);
    const picture = new Picture(words);
    const pointing = new Pointing(state, model, words, picture);
    setUpInput(picture, pointing);
    setUpColors(state, words, picture, () => pointing.refresh());
    if (hadFocus) $("#map-surface").focus({ preventScroll: true });
  }

  // Only the first visit starts it unasked: the user may have cancelled it since.
  state.watch(() => {
    if (state.view !== "map" || isOpen) return;
    if (hasAsked) job.poll();
    else job.start();
    hasAsked = true;
  });
}

function caption({ words, zero_vectors, kept, judged_neighbors: judged }, model) {
  const percent = (share) => `${Math.round(100 * share)}%`;
  const all = counted(model.words, model.against ? "shared word" : "word");
  const which = words.length === model.words ? `All ${all}` : `The first ${count(words.length)} of ${all}`;
  return (
    `${which}${zero_vectors ? ", without zero vectors" : ""}, laid out by t-SNE from their original cosine neighbours. ` +
    `The map is a reduction too: a word's ${judged} nearest dots hold ${percent(kept.cosine)} of its ${judged} ` +
    `nearest mapped words by cosine, and ${percent(kept.euclidean)} by Euclidean distance. ` +
    "Gaps between regions mean little. Colours and lines are exact."
  );
}

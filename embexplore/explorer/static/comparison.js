// The first view: asks for the comparison that the settings describe, and shows it.

import { ask, oneAtATime } from "./api.js";
import { NO_METHOD, showFittedWidths, showSizes } from "./controls.js";
import { $, $$, fill, set } from "./dom.js";
import { showExport } from "./export.js";
import { FitOffer } from "./fit.js";
import { caption, legend } from "./legend.js";
import { setUpListKeys } from "./list-keys.js";
import { queryFor } from "./list.js";
import { showError, showNotices } from "./messages.js";
import { Side } from "./side.js";
import { differences } from "./state.js";

const PATIENCE = 700; // Milliseconds. Then lists that wait for their successors fade.

export function setUpComparison(state, model) {
  const root = $("#answer");
  const sides = ["original", "reduced"].map((name) => new Side(name, state, model));
  $(".sides").prepend(...sides.map((side) => side.element));
  const fitOffer = new FitOffer(state, refresh);
  const restoreFocus = setUpListKeys(root);
  let shown = null; // The comparison.
  let hovered = null;

  const request = oneAtATime(async (settings, newer) => {
    const fading = setTimeout(() => root.classList.add("outdated"), PATIENCE);
    const answer = await ask("compare", settings).catch((error) => error);
    clearTimeout(fading);
    const next = newer();
    const failed = answer instanceof Error;
    // The widths that a slider passes are worth seeing. Any other outdated answer is not.
    const isOutdated = next && (failed || differences(settings, next).some((name) => name !== "dims"));
    if (!next) set($("#neighbors"), { "aria-busy": false });
    if (isOutdated || state.view !== "neighbors") return;

    showError(failed ? answer.message : null);
    showNotices(failed ? [] : [...fitOffer.noticesOf(answer.fit), ...answer.notices]);
    showFittedWidths(answer.fit?.fitted_widths, state, model);
    showSizes(answer.sizes, state);
    root.classList.toggle("outdated", failed);
    if (failed) showExport(null);
    else show(answer, settings);
  });

  function show(answer, settings) {
    const { comparison, planes } = answer;
    const spellings = new Map(answer.spellings);
    const spell = (word) => spellings.get(word) ?? word;
    shown = comparison;
    root.hidden = false;
    root.classList.toggle("expression", planes.original.length > 1);
    fill($("#legend"), legend(planes, spell(comparison.query), model));
    $("#explanation").textContent = comparison.explanation;
    $("#caption").textContent = caption(planes);
    $("#caveat").textContent = answer.caveat;
    $("#caveat").hidden = !answer.caveat;

    const isFitted = "reduced" in planes;
    const name = fileName(comparison.query, settings, answer.sizes);
    showExport({ path: isFitted ? "compare" : null, settings, command: answer.command, name });
    fitOffer.show(isFitted ? null : { ...answer.fit, settings });
    restoreFocus(() => {
      for (const side of sides) {
        if (side.name in planes) side.show(comparison, planes[side.name], spell, answer.sizes?.[side.name]);
        else side.clear();
      }
    });
    point();
    const outcome = isFitted
      ? `${planes.reduced[0].heading}. ${sides[1].summary()}`
      : `${answer.fit.title} is not fitted yet.`;
    $("#announcement").textContent = `${spell(comparison.query)}. ${outcome}`;
  }

  const wordAt = (element) => element?.closest("[data-word]")?.dataset.word ?? null;

  function point() {
    const word = hovered ?? wordAt($(":focus-visible", root));
    for (const side of sides) side.point(word);
  }

  // Movement, not entry: a word that glides under a resting pointer is not being pointed at.
  root.onpointermove = (event) => {
    if (hovered === wordAt(event.target)) return;
    hovered = wordAt(event.target);
    point();
  };
  for (const type of ["pointerleave", "focusin", "focusout", "click"]) {
    root.addEventListener(type, () => {
      hovered = null;
      point();
    });
  }
  root.addEventListener("click", ({ target }) => {
    if (target.closest(".plane [data-word]")) state.go({ query: queryFor(shown, wordAt(target)) });
  });

  function zoomTo(zoom) {
    for (const button of $$("#zoom button")) set(button, { "aria-pressed": button.value === zoom });
    for (const side of sides) side.zoomTo(zoom);
  }
  for (const button of $$("#zoom button")) button.onclick = () => zoomTo(button.value);
  zoomTo("close");

  function refresh() {
    if (state.view !== "neighbors") return;
    set($("#neighbors"), { "aria-busy": true });
    request(state.settings);
  }
  state.watch(refresh);
}

/** The parts of a download's name. */
function fileName(query, { method, dims, dtype }, sizes) {
  const reduction = method === NO_METHOD ? [] : [method, dims];
  const storage = sizes ? [dtype, sizes.allowed.length > 1 ? sizes.reduced : null] : [];
  return [query, ...reduction, ...storage];
}

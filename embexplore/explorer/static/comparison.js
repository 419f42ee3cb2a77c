// The first view: asks for the comparison that the settings describe, and shows it.

import { ask, oneAtATime } from "./api.js";
import { $, $$, fill, set } from "./dom.js";
import { caption, legend } from "./legend.js";
import { setUpListKeys } from "./list-keys.js";
import { showError, showNotices } from "./messages.js";
import { Side } from "./side.js";
import { differences } from "./state.js";
import { offer } from "./export.js";

export function setUpComparison(state, model) {
  const root = $("#answer");
  const sides = ["original", "reduced"].map((name) => new Side(name, state, model));
  fill(
    $(".sides"),
    sides.map((side) => side.element),
  );
  const restoreFocus = setUpListKeys(root);
  let hovered = null;

  const request = oneAtATime(async (settings, newer) => {
    const answer = await ask("compare", settings).catch((error) => error);
    const next = newer();
    const failed = answer instanceof Error;
    // The widths that a slider passes are worth seeing. Any other outdated answer is not.
    const isOutdated = next && (failed || differences(settings, next).some((name) => name !== "dims"));
    if (!next) set($("#neighbors"), { "aria-busy": false });
    if (isOutdated || state.view !== "neighbors") return;

    showError(failed ? answer.message : null);
    showNotices(answer.notices ?? []);
    root.classList.toggle("outdated", failed);
    if (!failed) show(answer, settings);
    else offer(null);
  });

  function show(answer, settings) {
    const { comparison, planes } = answer;
    const spellings = new Map(answer.spellings);
    const spell = (word) => spellings.get(word) ?? word;
    root.hidden = false;
    root.classList.toggle("expression", planes.original.length > 1);
    fill($("#legend"), legend(planes, spell(comparison.query), model));
    $("#explanation").textContent = comparison.explanation;
    $("#caption").textContent = caption(planes);
    const name = [comparison.query, settings.method, settings.dims];
    offer({ path: "compare", settings, command: answer.command, name });

    restoreFocus(() => sides.forEach((side) => side.show(comparison, planes[side.name], spell)));
    point();
    $("#announcement").textContent =
      `${spell(comparison.query)}. ${planes.reduced[0].heading}. ${sides[1].summary()}`;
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
    if (target.closest(".plane [data-word]")) state.go({ query: wordAt(target) });
  });

  function zoomTo(zoom) {
    for (const button of $$("#zoom button")) set(button, { "aria-pressed": button.value === zoom });
    for (const side of sides) side.zoomTo(zoom);
  }
  for (const button of $$("#zoom button")) button.onclick = () => zoomTo(button.value);
  zoomTo("close");

  state.watch(() => {
    if (state.view !== "neighbors") return;
    set($("#neighbors"), { "aria-busy": true });
    request(state.settings);
  });
}

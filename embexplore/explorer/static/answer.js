// Draws one answer: the two cards, the key and the sentences. It asks the server for nothing.

import { $, $$, fill, set } from "./dom.js";
import { caption, legend } from "./legend.js";
import { setUpListKeys } from "./list-keys.js";
import { queryFor } from "./list.js";
import { Side } from "./side.js";

export class AnswerView {
  #root = $("#answer");
  #model;
  #sides;
  #restoreFocus = setUpListKeys(this.#root);
  #comparison = null;
  #hovered = null;

  constructor(state, model) {
    const root = this.#root;
    this.#model = model;
    this.#sides = ["original", "reduced"].map((name) => new Side(name, state, model));
    $(".sides").prepend(...this.#sides.map((side) => side.element));

    // Movement, not entry: a word that glides under a resting pointer is not being pointed at.
    root.onpointermove = (event) => {
      if (this.#hovered === wordAt(event.target)) return;
      this.#hovered = wordAt(event.target);
      this.#point();
    };
    for (const type of ["pointerleave", "focusin", "focusout", "click"]) {
      root.addEventListener(type, () => {
        this.#hovered = null;
        this.#point();
      });
    }
    root.addEventListener("click", ({ target }) => {
      if (target.closest(".plane [data-word]")) state.go({ query: queryFor(this.#comparison, wordAt(target)) });
    });

    for (const button of $$("#zoom button")) button.onclick = () => this.#zoomTo(button.value);
    this.#zoomTo("close");
  }

  show(answer) {
    const { comparison, planes } = answer;
    const spellings = new Map(answer.spellings);
    const spell = (word) => spellings.get(word) ?? word;
    this.#comparison = comparison;
    this.#root.hidden = false;
    this.#root.classList.toggle("expression", planes.original.length > 1);
    fill($("#legend"), legend(planes, spell(comparison.query), this.#model));
    $("#explanation").textContent = comparison.explanation;
    $("#caption").textContent = caption(planes, this.#model);
    $("#caveat").textContent = answer.caveat;
    $("#caveat").hidden = !answer.caveat;

    this.#restoreFocus(() => {
      for (const side of this.#sides) {
        if (side.name in planes) side.show(comparison, planes[side.name], spell, answer.sizes?.[side.name]);
        else side.clear();
      }
    });
    this.#point();
    const outcome =
      "reduced" in planes
        ? `${planes.reduced[0].heading}. ${this.#sides[1].summary()}`
        : `${answer.fit.title} is not fitted yet.`;
    $("#announcement").textContent = `${spell(comparison.query)}. ${outcome}`;
  }

  #point() {
    const word = this.#hovered ?? wordAt($(":focus-visible", this.#root));
    for (const side of this.#sides) side.point(word);
  }

  #zoomTo(zoom) {
    for (const button of $$("#zoom button")) set(button, { "aria-pressed": button.value === zoom });
    for (const side of this.#sides) side.zoomTo(zoom);
  }
}

const wordAt = (element) => element?.closest("[data-word]")?.dataset.word ?? null;

// Follows which word is pointed at: by the mouse, by a finger or by the keyboard's focus.

import { $ } from "./dom.js";

const linkedWord = (element) => element?.closest(".list a")?.dataset.word ?? null;

export class Pointer {
  #root;
  #word = null;
  #isTouch = false;

  /**
   * `pictureWordAt` gives the word of a picture that an event is nearest to. `onPoint` is called when `word` may have
   * changed, and `onChoose` with a picture's word that is clicked. The lists' words are links, and see to themselves.
   */
  constructor(root, { pictureWordAt, onPoint, onChoose }) {
    this.#root = root;
    const wordAt = (event) => linkedWord(event.target) ?? pictureWordAt(event);
    const pointAt = (word) => {
      this.#word = word;
      onPoint();
    };

    // Movement, not entry: a word that glides under a resting pointer is not being pointed at.
    root.addEventListener("pointermove", (event) => {
      if (event.pointerType === "touch") return;
      const word = wordAt(event);
      if (word !== this.#word) pointAt(word);
    });
    root.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType !== "touch") pointAt(null);
    });
    root.addEventListener("pointerdown", ({ pointerType }) => (this.#isTouch = pointerType === "touch"));
    root.addEventListener("keydown", () => (this.#isTouch = false));
    // A tap moves the focus too, and must not forget the word of the tap before it.
    for (const type of ["focusin", "focusout"]) {
      root.addEventListener(type, () => pointAt(this.#isTouch ? this.#word : null));
    }

    // A finger cannot hover, so its first tap points at a word, and only its second chooses it.
    const click = (event) => {
      const word = wordAt(event);
      if (this.#isTouch && word !== null && word !== this.#word) {
        event.preventDefault();
        event.stopPropagation();
        pointAt(word);
        return;
      }
      pointAt(null);
      if (word !== null && linkedWord(event.target) === null) onChoose(word);
    };
    root.addEventListener("click", click, { capture: true });
  }

  get word() {
    return this.#word ?? linkedWord($(":focus-visible", this.#root));
  }

  forget() {
    this.#word = null;
  }
}

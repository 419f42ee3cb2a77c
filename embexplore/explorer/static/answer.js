// Draws one answer: the two cards, the key and the sentences. It asks the server for nothing.

import { $, $$, fill, set } from "./dom.js";
import { caption, legend } from "./legend.js";
import { setUpListKeys } from "./list-keys.js";
import { queryFor } from "./list.js";
import { Pointer } from "./pointer.js";
import { Side } from "./side.js";

export const addressKeys = { picture: "close" };

export class AnswerView {
  #root = $("#answer");
  #buttons = $$("#picture-choice button");
  #restoreFocus = setUpListKeys(this.#root);
  #model;
  #sides;
  #pointer;
  #choice; // Of picture: a button's value.
  #answer = null;
  #entries = []; // Every word's figures.
  #spell;

  constructor(state, model) {
    this.#model = model;
    this.#sides = ["original", "reduced"].map((name) => new Side(name, state, model));
    $(".sides").prepend(...this.#sides.map((side) => side.element));
    this.#pointer = new Pointer(this.#root, {
      pictureWordAt: (event) => this.#sides[0].wordAt(event) ?? this.#sides[1].wordAt(event),
      onPoint: () => this.#point(),
      onChoose: (word) => state.go({ query: queryFor(this.#entries, word) }),
    });
    for (const button of this.#buttons) button.onclick = () => state.go({ picture: button.value });
    state.watchAddress(() => this.#choose(state.keys.picture));
  }

  show(answer) {
    const { comparison, planes } = answer;
    const isNewWord = comparison.query !== this.#answer?.comparison.query;
    const spellings = new Map(answer.spellings);
    this.#spell = (word) => spellings.get(word) ?? word;
    this.#answer = answer;
    this.#entries = [...comparison.words, ...answer.unlisted_words];
    this.#root.hidden = false;
    $("#explanation").textContent = comparison.explanation;
    $("#caveat").textContent = answer.caveat;
    $("#caveat").hidden = !answer.caveat;

    if (isNewWord) this.#pointer.forget();
    this.#restoreFocus(() => {
      for (const side of this.#sides) {
        if (side.name in planes) side.show(answer, this.#spell);
        else side.clear();
      }
    }, isNewWord);
    this.#draw();
    const outcome =
      "reduced" in planes
        ? `${planes.reduced[0].heading}. ${this.#sides[1].summary()}`
        : `${answer.fit.title} is not fitted yet.`;
    $("#announcement").textContent = `${this.#spell(comparison.query)}. ${outcome}`;
  }

  #choose(asked) {
    const choice = this.#buttons.some(({ value }) => value === asked) ? asked : addressKeys.picture;
    if (choice === this.#choice) return;
    this.#choice = choice;
    for (const button of this.#buttons) set(button, { "aria-pressed": button.value === choice });
    if (this.#answer) this.#draw();
  }

  /** All that depends on the choice of picture. */
  #draw() {
    const [answer, choice] = [this.#answer, this.#choice];
    const isNeighborhood = choice === "neighborhood";
    this.#root.classList.toggle("neighborhoods", isNeighborhood);
    this.#root.classList.toggle("expression", !isNeighborhood && answer.planes.original.length > 1);
    fill($("#legend"), legend(answer, choice, this.#spell(answer.comparison.query), this.#model));
    $("#caption").textContent = caption(answer, choice, this.#model);
    for (const side of this.#sides) side.draw(choice);
    this.#point();
  }

  #point() {
    const { word } = this.#pointer;
    const entry = this.#entries.find((one) => one.word === word);
    for (const side of this.#sides) side.point(word, entry);
  }
}

// One word in a plane: its marker, its label, and the line between them.

import { set, svg } from "./dom.js";
import { boxAround, nearestPoint } from "./labels.js";
import { SHAPES } from "./markers.js";

export class Mark {
  #leader = svg("line", { class: "leader" });
  #marker = svg("path", { class: "marker" });
  #text = svg("text");
  #ring = svg("circle", { class: "ring" });
  #isPointed = false;

  /** A null `word` makes a mark that cannot be pointed at. */
  constructor(word) {
    this.element = svg("g", { "data-word": word }, this.#leader, this.#text, this.#ring, this.#marker);
    this.word = word;
  }

  dress({ kind, text, width, height, place }) {
    Object.assign(this, { kind, width, height, place });
    this.#text.textContent = text;
    // Which way the label steps to make room for the ring.
    this.#text.style.setProperty("--across", Math.max(-1, Math.min(1, (2 * place.dx) / width)));
    this.#text.style.setProperty("--down", Math.max(-1, Math.min(1, (2 * place.dy) / height)));
    this.#classify();
  }

  point(isPointed) {
    this.#isPointed = isPointed;
    this.#classify();
  }

  /** `spot` is where the marker goes, with the `bearing` of a word that lies beyond the frame. */
  draw({ x, y, bearing }, { dx, dy, opacity }, unit) {
    const isBeyond = bearing !== null;
    set(this.element, { transform: `translate(${x} ${y})`, opacity, "data-beyond": isBeyond ? "" : null });
    set(this.#marker, {
      d: SHAPES[isBeyond ? "beyond" : this.kind],
      transform: `scale(${unit / 14}) rotate(${bearing ?? 0})`,
    });
    set(this.#ring, { r: unit * 0.72 });
    set(this.#text, { x: dx, y: dy });
    const [x2, y2] = this.place.hasLeader
      ? nearestPoint(boxAround(dx, dy, this.width, this.height), 0, 0)
      : [0, 0];
    set(this.#leader, { x2, y2 });
  }

  #classify() {
    const classes = ["mark", this.kind, !this.place.isFree && "crowded", this.#isPointed && "pointed"];
    set(this.element, { class: classes.filter(Boolean).join(" ") });
  }
}

/** Where a point is drawn: in its place, or else at the frame's edge with the bearing on which it lies. */
export function spotOf([x, y], frame, inset) {
  const [midX, midY] = [frame.left + frame.width / 2, frame.top + frame.height / 2];
  const excess = Math.max(
    Math.abs(x - midX) / (frame.width / 2 - inset),
    Math.abs(y - midY) / (frame.height / 2 - inset),
  );
  if (excess <= 1) return { x, y, bearing: null };
  const bearing = (Math.atan2(y - midY, x - midX) * 180) / Math.PI;
  return { x: midX + (x - midX) / excess, y: midY + (y - midY) / excess, bearing };
}

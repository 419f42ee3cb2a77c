// One word in a plane: its marker, its label, and the line between them.

import { set, svg } from "./dom.js";
import { shortened } from "./format.js";
import { boxAround, gapTo, nearestPoint } from "./labels.js";
import { SHAPES } from "./markers.js";

export const labelText = (word) => shortened(word, 22);

export class Mark {
  #leader = svg("line", { class: "leader" });
  #marker = svg("path", { class: "marker" });
  #text = svg("text");
  #ring = svg("circle", { class: "ring" });
  #isPointed = false;
  #drawn = null;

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

  /** Pixels from a point to the marker or the label, as they were last drawn. Within the marker it is negative. */
  gapTo(x, y) {
    const { centre, radius, label, isBeyond } = this.#drawn;
    const toMarker = Math.hypot(x - centre.x, y - centre.y) - radius;
    if (this.place.isFree) return Math.min(toMarker, gapTo(label, { x, y }));
    return isBeyond && this.kind === "elsewhere" ? Infinity : toMarker; // As plane.css hides it.
  }

  /** `spot` is where the marker goes, with the `bearing` of a word that lies beyond the frame. */
  draw({ x, y, bearing }, { dx, dy, opacity }, unit) {
    const isBeyond = bearing !== null;
    const label = boxAround(x + dx, y + dy, this.width, this.height);
    this.#drawn = { centre: { x, y }, radius: 0.4 * unit, label, isBeyond };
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

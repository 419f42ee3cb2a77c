// Writes the labels over the dots: those of the level of detail, and those of a word and its neighbours.

import { html } from "./dom.js";
import { shortened } from "./format.js";
import { LevelsOfDetail } from "./map-detail.js";

const MOST_CHARACTERS = 24;
const HEIGHT = 1.25; // In ems, as in map.css.

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 + 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

export class Labels {
  #root;
  #words;
  #ruler = document.createElement("canvas").getContext("2d");
  #widths;
  #height;
  #detail;
  #buttons;
  #elements = new Map(); // By index, for those on show.
  #boxes = [];

  constructor(root, words) {
    this.#root = root;
    this.#words = words;
  }

  /** To be called whenever the frame or the font may have changed. No label goes under the `buttons`. */
  measure(camera, buttons) {
    const { offsetLeft, offsetTop, offsetWidth: width, offsetHeight: height } = buttons;
    this.#buttons = { x: offsetLeft + width / 2, y: offsetTop + height / 2, width, height };
    const { fontSize, fontFamily } = getComputedStyle(this.#root);
    this.#ruler.font = `600 ${fontSize} ${fontFamily}`; // The boldest that a label gets.
    this.#height = HEIGHT * parseFloat(fontSize);
    this.#widths = new Map();
    const wholeScale = camera.scale / camera.zoom;
    this.#detail = new LevelsOfDetail(this.#words, wholeScale, (index) => this.#widthOf(index), this.#height);
  }

  /** `marked` words, each an `index` and a `kind`, come first and may go on any side of their dots. */
  draw(camera, marked, radius) {
    const height = this.#height;
    const gap = radius + 3;
    const isInside = (box) =>
      Math.abs(box.x - camera.width / 2) <= (camera.width - box.width) / 2 &&
      Math.abs(box.y - camera.height / 2) <= (camera.height - height) / 2;
    const dotOf = (index) => camera.toScreen(this.#words.x[index], this.#words.y[index]);

    const boxes = new Map();
    const obstacles = marked.map(({ index }) => {
      const [x, y] = dotOf(index);
      return { x, y, width: gap, height: gap };
    });
    obstacles.push(this.#buttons);
    for (const { index, kind } of marked) {
      const [[x, y], width] = [dotOf(index), this.#widthOf(index)];
      const [across, down] = [width / 2 + gap + 3, height / 2 + gap];
      const places = [
        [0, -down],
        [across, 0],
        [-across, 0],
        [0, down],
      ]
        .map(([dx, dy]) => ({ index, kind, x: x + dx, y: y + dy, width, height }))
        .filter(isInside);
      // The word itself is named even if it has to cover its neighbours' dots.
      const box = places.find((place) => !obstacles.some((other) => overlap(place, other)));
      const chosen = box ?? (kind === "query" ? places[0] : null);
      if (!chosen) continue;
      boxes.set(index, chosen);
      obstacles.push(chosen);
    }

    const isMarked = new Set(marked.map(({ index }) => index));
    for (const index of this.#detail.at(camera.zoom)) {
      const [x, y] = dotOf(index);
      const box = {
        index,
        kind: "plain",
        x,
        y: y - radius - height / 2,
        width: this.#widthOf(index),
        height,
      };
      if (isMarked.has(index) || !isInside(box) || obstacles.some((other) => overlap(box, other))) continue;
      boxes.set(index, box);
    }
    this.#show(boxes);
  }

  /** The word whose label covers this pixel, if any. */
  at(x, y) {
    return this.#boxes.find(
      (box) => Math.abs(box.x - x) < box.width / 2 && Math.abs(box.y - y) < box.height / 2,
    )?.index;
  }

  #show(boxes) {
    this.#boxes = [...boxes.values()];
    for (const [index, element] of this.#elements) {
      if (boxes.has(index)) continue;
      element.remove();
      this.#elements.delete(index);
    }
    for (const { index, kind, x, y, width, height } of this.#boxes) {
      if (!this.#elements.has(index)) {
        this.#elements.set(index, this.#root.appendChild(html("bdi", {}, this.#textOf(index))));
      }
      const element = this.#elements.get(index);
      if (element.className !== kind) element.className = kind;
      element.style.width = `${width}px`;
      element.style.translate = `${Math.round(x - width / 2)}px ${Math.round(y - height / 2)}px`;
    }
  }

  #textOf(index) {
    return shortened(this.#words.texts[index], MOST_CHARACTERS);
  }

  #widthOf(index) {
    if (!this.#widths.has(index)) {
      this.#widths.set(index, Math.ceil(this.#ruler.measureText(this.#textOf(index)).width) + 4);
    }
    return this.#widths.get(index);
  }
}

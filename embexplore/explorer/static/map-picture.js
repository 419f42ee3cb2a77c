// The picture: dots, the lines from one word to its neighbours, and labels. It is drawn at most once a frame.

import { $, rem } from "./dom.js";
import { METRICS } from "./format.js";
import { Camera } from "./map-camera.js";
import { Dots } from "./map-dots.js";
import { Labels } from "./map-labels.js";
import { colorOf, css, watchTheme } from "./map-palette.js";

const THEME = ["card", "ink", "query", "cosine", "euclidean", "both"];
const VEIL = 0.55; // Of the card's colour, over the dots while a word is pointed at.

export class Picture {
  #words;
  #dots;
  #labels;
  #lines = $("#map-lines").getContext("2d");
  #theme;
  #colors;
  #focus = null;
  #frame = null;

  constructor(words) {
    this.#words = words;
    this.#dots = new Dots($("#map-dots"), words);
    this.#labels = new Labels($("#map-labels"), words);
    this.camera = new Camera(words.bounds, () => this.#redraw());
    this.#readTheme();
    watchTheme(() => this.#readTheme());
    const surface = $("#map-surface");
    new ResizeObserver(() => {
      if (!surface.clientWidth) return; // Another view is on show.
      Object.assign(this.camera, { width: surface.clientWidth, height: surface.clientHeight });
      this.#labels.measure(this.camera, $("#map-zoom"));
      this.#draw();
    }).observe(surface);
  }

  /** Red, green and blue for each word. */
  setColors(colors) {
    this.#colors = colors;
    this.#redraw();
  }

  /**
   * Marks the word at `index`, which is undefined if it has no dot, and its `neighbors`: for each metric, those
   * that have a dot, as an `index` and whether it is `lost`. `isVeiled` fades the other dots. Null marks nothing.
   */
  setFocus(focus) {
    this.#focus = focus;
    this.#redraw();
  }

  /** The word whose label, or else whose dot, is at this pixel or within `reach` of it. Null if there is none. */
  wordAt(left, top, reach) {
    const { camera } = this;
    return (
      this.#labels.at(left, top) ?? this.#words.nearest(...camera.toMap(left, top), reach / camera.scale)
    );
  }

  #readTheme() {
    this.#theme = Object.fromEntries(THEME.map((name) => [name, colorOf(`--${name}`)]));
    this.#redraw();
  }

  #redraw() {
    this.#frame ??= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    const { camera } = this;
    if (!camera.width) return;
    // Dots grow with the room that each has, until they are easy to point at.
    const { left, right } = this.#words.bounds;
    const room = ((right - left) * camera.scale) / Math.sqrt(this.#words.count);
    const radius = Math.min(0.75 * Math.sqrt(room), 0.3 * rem());
    const marked = this.#marked();
    this.#dots.draw(camera, this.#colors, this.#theme.card, radius);
    this.#drawFocus(marked, radius);
    this.#labels.draw(camera, marked, radius);
    $("#map-labels").classList.toggle("veiled", this.#focus?.isVeiled === true);
  }

  /** The word and its neighbours, each once, with its kind: "query", a metric's name, or "both". */
  #marked() {
    if (!this.#focus) return [];
    const kinds = new Map();
    if (this.#focus.index !== undefined) kinds.set(this.#focus.index, "query");
    for (const metric of METRICS) {
      for (const { index } of this.#focus.neighbors[metric])
        kinds.set(index, kinds.has(index) ? "both" : metric);
    }
    return [...kinds].map(([index, kind]) => ({ index, kind }));
  }

  #drawFocus(marked, radius) {
    const [context, { camera }] = [this.#lines, this];
    const [width, height] = [camera.width, camera.height].map((side) => Math.ceil(side * devicePixelRatio));
    if (context.canvas.width !== width || context.canvas.height !== height) {
      Object.assign(context.canvas, { width, height });
    }
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    if (!this.#focus) return;
    if (this.#focus.isVeiled) {
      context.fillStyle = css([...this.#theme.card, "/", VEIL]);
      context.fillRect(0, 0, camera.width, camera.height);
    }
    if (this.#focus.index !== undefined) this.#drawLines();
    for (const { index, kind } of marked.toReversed()) {
      context.beginPath();
      context.arc(...this.#dotOf(index), radius + (kind === "query" ? 2.5 : 1), 0, 2 * Math.PI);
      context.setLineDash([]);
      context.fillStyle = css(this.#theme[kind]);
      context.strokeStyle = css(kind === "query" ? this.#theme.ink : this.#theme.card);
      context.lineWidth = 1.2;
      context.fill();
      context.stroke();
    }
  }

  /** The two metrics' lines run side by side, so that a neighbour under both shows both. */
  #drawLines() {
    const context = this.#lines;
    const [x, y] = this.#dotOf(this.#focus.index);
    context.lineWidth = 1.5;
    METRICS.forEach((metric, order) => {
      context.strokeStyle = css(this.#theme[metric]);
      for (const { index, lost } of this.#focus.neighbors[metric]) {
        const [toX, toY] = this.#dotOf(index);
        const angle = Math.atan2(toY - y, toX - x) + (order ? Math.PI / 2 : -Math.PI / 2);
        const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
        context.setLineDash(lost ? [4, 4] : []);
        context.beginPath();
        context.moveTo(x + dx, y + dy);
        context.lineTo(toX + dx, toY + dy);
        context.stroke();
      }
    });
  }

  #dotOf(index) {
    return this.camera.toScreen(this.#words.x[index], this.#words.y[index]);
  }
}

// Words in a frame. The server gives every coordinate; this scales them, labels them, and glides from the last answer's.

import { clipTo } from "./backdrop.js";
import { between, cameraBetween, toScreen } from "./camera.js";
import { html, motionTime, rem, set, svg } from "./dom.js";
import { placeLabels } from "./labels.js";
import { Mark, labelText, spotOf } from "./mark.js";
import { textWidth } from "./ruler.js";

const MOST_LABELS = 70;
const REACH = 0.7; // Rem. A pointer this near to a marker or a label is pointing at it.
const QUERY = Symbol("query");

/**
 * Its `layout`, a Plane or a Neighborhood, chooses the frame and the camera, and draws what lies behind the words:
 * on its `canvas`, if it has one, and in its `element`.
 */
export class Picture {
  #layer = svg("svg", { class: "marks" });
  #drawing;
  #element;
  #observer = new ResizeObserver(() => this.#resize());
  #marks = new Map();
  #data;
  #spell;
  #size;
  #frame;
  #unit;
  #scene; // As last drawn: the camera, each mark's numbers, and the layout's own backdrop.
  #animation;

  constructor(parent, layout) {
    this.layout = layout;
    this.#drawing = svg("svg", { role: "img" }, layout.element, this.#layer);
    this.#element = html("div", { class: "plane" }, layout.canvas, this.#drawing);
    parent.append(this.#element);
    this.#observer.observe(this.#element);
  }

  remove() {
    this.#observer.disconnect();
    cancelAnimationFrame(this.#animation);
    this.#element.remove();
  }

  show(data, spell) {
    // Between two kinds of coordinates there is no path worth showing.
    const isComparable = data.own_coordinates === this.#data?.own_coordinates;
    [this.#data, this.#spell] = [data, spell];
    set(this.#drawing, { "aria-label": `${data.heading}: ${this.layout.describe(data)}` });
    this.#move(isComparable ? motionTime() : 0);
  }

  point(word) {
    for (const mark of this.#marks.values()) mark.point(word !== null && mark.word === word);
    this.#element.classList.toggle("pointing", this.#marks.has(word));
  }

  /** The word nearest to a pointer's event, or null. Markers overlap, so the one on top is often not the one meant. */
  wordAt({ target, clientX, clientY }) {
    if (!this.#element.contains(target)) return null;
    const { left, top } = this.#element.getBoundingClientRect();
    let [word, least] = [null, REACH * this.#unit];
    for (const mark of this.#marks.values()) {
      const gap = mark.gapTo(clientX - left, clientY - top);
      if (gap < least) [word, least] = [mark.word, gap];
    }
    return word;
  }

  #measure() {
    return `${this.#element.clientWidth} ${this.#element.clientHeight} ${rem()}`;
  }

  #resize() {
    if (this.#data && this.#size !== this.#measure()) this.#move(0);
  }

  #move(duration) {
    cancelAnimationFrame(this.#animation);
    const from = duration ? this.#scene : null;
    this.#size = this.#measure();
    if (!this.#element.clientWidth) return;
    const to = this.#compose();
    const started = performance.now();
    const step = () => {
      const time = from ? Math.min(1, (performance.now() - started) / duration) : 1;
      this.#draw(from ?? to, to, 1 - (1 - time) ** 3);
      this.#element.classList.toggle("moving", time < 1);
      if (time < 1) this.#animation = requestAnimationFrame(step);
    };
    step();
  }

  /** The scene that the data asks for. */
  #compose() {
    const unit = rem();
    const frame = this.layout.frameIn(this.#element.clientWidth, this.#element.clientHeight, unit);
    [this.#frame, this.#unit] = [frame, unit];
    const data = this.layout.orient(this.#data, frame);
    const camera = this.layout.cameraFor(data, frame, unit);

    const spot = (mark) => spotOf(toScreen(camera, frame, mark.x, mark.y), frame, 0.5 * unit);
    const order = (mark) => {
      if (mark.kind !== "elsewhere" && mark.kind !== "nearby") return 0;
      return spot(mark).bearing === null ? 1 : 2;
    };
    const words = [...data.marks].sort((a, b) => order(a) - order(b));
    const [x, y] = data.query_xy;
    const query = { word: QUERY, x, y, kind: "query" };
    const wanted = spot(query).bearing === null ? [query, ...words] : words;
    const marks = [...new Map(wanted.map((mark) => [mark.word, mark])).values()]; // A term may come twice.

    const spots = marks.map(spot);
    const { backdrop, obstacles } = this.layout.arrange(data, this.#spell, { camera, frame, unit }, spots);
    return { camera, backdrop, numbers: this.#dress(marks, spots, obstacles) };
  }

  /** Gives each mark its element and its label's place. */
  #dress(marks, spots, obstacles) {
    const { fontSize, fontFamily } = getComputedStyle(this.#layer);
    const labels = marks.map(({ word, kind }, index) => {
      const text = labelText(this.#spell(word === QUERY ? this.#data.query : word));
      const width = textWidth(text, `${kind === "query" ? 700 : 500} ${fontSize} ${fontFamily}`) + 3;
      const height = 1.25 * parseFloat(fontSize);
      const rings = index < MOST_LABELS ? this.layout.ringsFor(kind, spots[index]) : 0;
      return { ...spots[index], kind, text, width, height, rings, before: this.#marks.get(word)?.place };
    });
    const places = placeLabels(labels, this.#frame, obstacles, 0.5 * this.#unit);
    const numbers = new Map();
    marks.forEach(({ word, x, y }, index) => {
      if (!this.#marks.has(word)) {
        this.#marks.set(word, new Mark(word === QUERY ? null : word));
        this.#layer.prepend(this.#marks.get(word).element);
      }
      this.#marks.get(word).dress({ ...labels[index], place: places[index] });
      numbers.set(word, { x, y, dx: places[index].dx, dy: places[index].dy, opacity: 1 });
    });
    // The query's marker is the largest, so it goes beneath the others and hides none.
    if (numbers.has(QUERY)) this.#layer.prepend(this.#marks.get(QUERY).element);
    return numbers;
  }

  #draw(from, to, share) {
    const [frame, unit] = [this.#frame, this.#unit];
    const camera = cameraBetween(from.camera, to.camera, share);
    const numbers = new Map();
    for (const [word, mark] of this.#marks) {
      const [start, end] = [from.numbers.get(word), to.numbers.get(word)];
      // A word that comes or goes has only one known place, so it fades there, and quickly.
      const pace = start && end ? share : Math.min(1, 3 * share);
      const now = between(start ?? { ...end, opacity: 0 }, end ?? { ...start, opacity: 0 }, pace);
      if (!end && !(now.opacity > 0.05)) {
        mark.element.remove();
        this.#marks.delete(word);
        continue;
      }
      numbers.set(word, now);
      mark.draw(spotOf(toScreen(camera, frame, now.x, now.y), frame, 0.5 * unit), now, unit);
    }
    clipTo(this.#layer, frame);
    const backdrop = this.layout.draw(from.backdrop, to.backdrop, share, { camera, frame, unit }, numbers);
    this.#scene = { camera, backdrop, numbers };
  }
}

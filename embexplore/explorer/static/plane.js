// One plane figure. The server gives every coordinate; this scales them, and glides from the last answer's.

import { Axes, Crowd, Overview, Regions, clipTo } from "./backdrop.js";
import { closeCamera, extentOf, toScreen, wholeCamera } from "./camera.js";
import { html, motionTime, rem, set, svg } from "./dom.js";
import { METRIC_TITLES, shortened } from "./format.js";
import { boxAround, contains, placeLabels } from "./labels.js";
import { Mark, spotOf } from "./mark.js";

const LONGEST_LABEL = 22;
const MOST_LABELS = 70;
const QUERY = Symbol("query");

const ruler = document.createElement("canvas").getContext("2d");

/** Numbers part of the way from `a` to `b`. Anything else is `b`'s. */
function between(a, b, share) {
  const mix = (name, value) =>
    share < 1 && typeof value === "number" && typeof a[name] === "number"
      ? a[name] + (value - a[name]) * share
      : value;
  return Object.fromEntries(Object.entries(b).map(([name, value]) => [name, mix(name, value)]));
}

/** Mixes the units that a pixel covers, so that the frame's edges move evenly and nothing swings out of view. */
const cameraBetween = (a, b, share) => ({
  ...between(a, b, share),
  scale: 1 / ((1 - share) / a.scale + share / b.scale),
});

export class Plane {
  #crowd = new Crowd();
  #axes = new Axes();
  #regions = new Regions();
  #overview = new Overview();
  #layer = svg("svg", { class: "marks" });
  #drawing = svg(
    "svg",
    { role: "img" },
    this.#axes.element,
    this.#regions.element,
    this.#overview.element,
    this.#layer,
  );
  #element = html("div", { class: "plane" }, this.#crowd.element, this.#drawing);
  #observer = new ResizeObserver(() => this.#resize());
  #marks = new Map();
  #data;
  #spell;
  #zoom;
  #followsStrays;
  #size;
  #layout;
  #scene; // As last drawn: the camera, the pose, the overview's camera, and each mark's numbers.
  #animation;

  /** A plane that does not follow strays holds still while the other space changes. */
  constructor(parent, { zoom, followsStrays }) {
    this.#zoom = zoom;
    this.#followsStrays = followsStrays;
    parent.append(this.#element);
    this.#observer.observe(this.#element);
  }

  remove() {
    this.#observer.disconnect();
    cancelAnimationFrame(this.#animation);
    this.#element.remove();
  }

  show(data, spell) {
    if (data.others !== this.#data?.others) this.#crowd.replace(data.others);
    // Between two kinds of coordinates there is no path worth showing.
    const isComparable = data.own_coordinates === this.#data?.own_coordinates;
    [this.#data, this.#spell] = [data, spell];
    const metrics = data.metrics.map((metric) => METRIC_TITLES[metric]).join(" and ");
    set(this.#drawing, {
      "aria-label": `${data.heading}: ${metrics} neighbours in the plane. The lists have the same words.`,
    });
    this.#move(isComparable ? motionTime() : 0);
  }

  zoomTo(zoom) {
    this.#zoom = zoom;
    this.#move(motionTime());
  }

  point(word) {
    for (const mark of this.#marks.values()) mark.point(word !== null && mark.word === word);
    this.#element.classList.toggle("pointing", this.#marks.has(word));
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
    const data = this.#data;
    const unit = rem();
    const [left, top, below] = [2.2 * unit, 1, 2.3 * unit];
    const frame = {
      left,
      top,
      width: this.#element.clientWidth - left - 1,
      height: this.#element.clientHeight - top - below,
    };
    const isClose = this.#zoom === "close";
    const camera = isClose
      ? closeCamera(data, frame, { followsStrays: this.#followsStrays })
      : wholeCamera(data, frame);
    const [x, y] = data.query_xy;
    const pose = { x, y, radius: data.radius, angle: data.half_angle, isWhole: data.own_coordinates };

    const spot = (mark) => spotOf(toScreen(camera, frame, mark.x, mark.y), frame, 0.5 * unit);
    const order = (mark) => {
      if (mark.kind !== "elsewhere") return 0;
      return spot(mark).bearing === null ? 1 : 2;
    };
    const words = [...data.marks].sort((a, b) => order(a) - order(b));
    const query = { word: QUERY, x, y, kind: "query" };
    const wanted = spot(query).bearing === null ? [query, ...words] : words;
    const marks = [...new Map(wanted.map((mark) => [mark.word, mark])).values()]; // A term may come twice.

    const corner = freestCorner(frame, marks.map(spot), unit);
    this.#layout = { frame, unit, corner };
    this.#overview.element.classList.toggle("absent", !isClose);
    const numbers = this.#dress(marks, marks.map(spot), isClose ? [corner] : []);
    const seen = extentOf(camera, frame);
    return {
      camera,
      pose,
      small: wholeCamera(data, corner, isClose ? [{ x: seen.left, y: seen.top }] : []),
      numbers,
    };
  }

  /** Gives each mark its element and its label's place. */
  #dress(marks, spots, obstacles) {
    const { frame, unit } = this.#layout;
    const { fontSize, fontFamily } = getComputedStyle(this.#layer);
    const labels = marks.map(({ word, kind }, index) => {
      const text = shortened(this.#spell(word === QUERY ? this.#data.query : word), LONGEST_LABEL);
      ruler.font = `${kind === "query" ? 700 : 500} ${fontSize} ${fontFamily}`;
      const [width, height] = [ruler.measureText(text).width + 3, 1.25 * parseFloat(fontSize)];
      const rings = index < MOST_LABELS ? this.#ringsFor(kind, spots[index]) : 0;
      return { ...spots[index], kind, text, width, height, rings, before: this.#marks.get(word)?.place };
    });
    const places = placeLabels(labels, frame, obstacles, 0.5 * unit);
    return new Map(
      marks.map(({ word, x, y }, index) => {
        if (!this.#marks.has(word)) {
          this.#marks.set(word, new Mark(word === QUERY ? null : word));
          this.#layer.prepend(this.#marks.get(word).element);
        }
        this.#marks.get(word).dress({ ...labels[index], place: places[index] });
        return [word, { x, y, dx: places[index].dx, dy: places[index].dy, opacity: 1 }];
      }),
    );
  }

  /** How far a label may stand from its marker. One that finds no room shows when its word is pointed at. */
  #ringsFor(kind, { bearing }) {
    if (kind !== "elsewhere") return 9;
    if (bearing !== null) return this.#followsStrays ? 1 : 0;
    return this.#followsStrays ? 4 : 2;
  }

  #draw(from, to, share) {
    const { frame, unit, corner } = this.#layout;
    const [camera, small] = ["camera", "small"].map((name) => cameraBetween(from[name], to[name], share));
    const pose = between(from.pose, to.pose, share);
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
    this.#scene = { camera, pose, small, numbers };

    clipTo(this.#layer, frame);
    this.#crowd.draw(camera, frame, unit, share);
    this.#axes.draw(this.#axisTitles(), camera, frame, unit);
    this.#regions.draw(pose, camera, frame, 0.6 * unit);
    this.#overview.draw(pose, small, corner, extentOf(camera, frame), unit);
  }

  #axisTitles() {
    const { own_coordinates, metrics, query } = this.#data;
    const owner = metrics.length > 1 ? null : `the ${metrics[0] === "cosine" ? "cosine" : "Euclidean"} query`;
    if (own_coordinates) return [`dimension 1${owner ? `, with ${owner}` : ""}`, "dimension 2"];
    const name = owner ?? `‘\u2068${shortened(this.#spell(query), LONGEST_LABEL)}\u2069’`;
    return [`along ${name}`, `away from ${owner ? "it" : name}`];
  }
}

/** The overview goes where it hides the fewest words, and at the bottom right if that hides none. */
function freestCorner(frame, spots, unit) {
  const height = Math.min(4.6 * unit, frame.height / 3.2);
  const [width, gap] = [1.35 * height, 0.4 * unit];
  const [lefts, tops] = [
    [frame.left + frame.width - width - gap, frame.left + gap],
    [frame.top + frame.height - height - gap, frame.top + gap],
  ];
  const corners = tops.flatMap((top) => lefts.map((left) => ({ left, top, width, height })));
  const hidden = (corner) => {
    const roomy = boxAround(corner.left + width / 2, corner.top + height / 2, width + unit, height + unit);
    return spots.filter(({ x, y, bearing }) => bearing === null && contains(roomy, boxAround(x, y, 0)))
      .length;
  };
  return corners.reduce((best, corner) => (hidden(corner) < hidden(best) ? corner : best));
}

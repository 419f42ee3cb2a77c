// The layout of a picture that is a plane: close up or whole, with its regions, axes and unnamed words.

import { Axes, Crowd, Overview, Regions } from "./backdrop.js";
import { between, cameraBetween, closeCamera, extentOf, wholeCamera } from "./camera.js";
import { svg } from "./dom.js";
import { METRIC_TITLES } from "./format.js";
import { boxAround, contains } from "./labels.js";
import { labelText } from "./mark.js";

export class Plane {
  isClose = true;
  #crowd = new Crowd();
  #axes = new Axes();
  #regions = new Regions();
  #overview = new Overview();
  canvas = this.#crowd.element;
  element = svg("g", {}, this.#axes.element, this.#regions.element, this.#overview.element);
  #followsStrays;
  #others;
  #corner;
  #titles;

  /** A plane that does not follow strays holds still while the other space changes. */
  constructor({ followsStrays }) {
    this.#followsStrays = followsStrays;
  }

  describe({ metrics }) {
    const names = metrics.map((metric) => METRIC_TITLES[metric]).join(" and ");
    return `${names} neighbours in the plane. The lists have the same words.`;
  }

  frameIn(width, height, unit) {
    const [left, top, below] = [2.2 * unit, 1, 2.3 * unit];
    return { left, top, width: width - left - 1, height: height - top - below };
  }

  orient(data) {
    return data;
  }

  cameraFor(data, frame) {
    if (!this.isClose) return wholeCamera(data, frame);
    return closeCamera(data, frame, { followsStrays: this.#followsStrays });
  }

  /** How far a label may stand from its marker. One that finds no room shows when its word is pointed at. */
  ringsFor(kind, { bearing }) {
    if (kind !== "elsewhere") return 9;
    if (bearing !== null) return this.#followsStrays ? 1 : 0;
    return this.#followsStrays ? 4 : 2;
  }

  /** Gives the `backdrop` that `draw` glides to, and the `obstacles` that labels keep off. */
  arrange(data, spell, { camera, frame, unit }, spots) {
    if (data.others !== this.#others) this.#crowd.replace(data.others);
    this.#others = data.others;
    this.#titles = axisTitles(data, spell);
    this.#corner = freestCorner(frame, spots, unit);
    this.#overview.element.classList.toggle("absent", !this.isClose);

    const [x, y] = data.query_xy;
    const pose = { x, y, radius: data.radius, angle: data.half_angle, isWhole: data.own_coordinates };
    const seen = extentOf(camera, frame);
    const small = wholeCamera(data, this.#corner, this.isClose ? [{ x: seen.left, y: seen.top }] : []);
    return { backdrop: { pose, small }, obstacles: this.isClose ? [this.#corner] : [] };
  }

  /** Draws the backdrop `share` of the way between two, and gives it. */
  draw(from, to, share, { camera, frame, unit }) {
    const pose = between(from.pose, to.pose, share);
    const small = cameraBetween(from.small, to.small, share);
    this.#crowd.draw(camera, frame, unit, share);
    this.#axes.draw(this.#titles, camera, frame, unit);
    this.#regions.draw(pose, camera, frame, 0.6 * unit);
    this.#overview.draw(pose, small, this.#corner, extentOf(camera, frame), unit);
    return { pose, small };
  }
}

function axisTitles({ own_coordinates, metrics, query }, spell) {
  const owner = metrics.length > 1 ? null : `the ${metrics[0] === "cosine" ? "cosine" : "Euclidean"} query`;
  if (own_coordinates) return [`dimension 1${owner ? `, with ${owner}` : ""}`, "dimension 2"];
  const name = owner ?? `‘\u2068${labelText(spell(query))}\u2069’`;
  return [`along ${name}`, `away from ${owner ? "it" : name}`];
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

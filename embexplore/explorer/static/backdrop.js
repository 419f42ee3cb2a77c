// What lies behind a plane's words: the regions, the arrow, the axes and the unnamed words.

import { extentOf, roundStep, ticks, toScreen } from "./camera.js";
import { fill, html, set, svg } from "./dom.js";
import { arrowPath, discPath, wedgePaths } from "./regions.js";

const DOT_COLOUR = "rgb(128 136 150)"; // A mid-tone, which needs no redrawing when the theme changes.

export const boxAttributes = ({ left, top, width, height }) => ({ x: left, y: top, width, height });

/** A nested svg that cuts its contents off at `frame`, and keeps its parent's coordinates. */
export const clipTo = (element, frame) =>
  set(element, { ...boxAttributes(frame), viewBox: Object.values(boxAttributes(frame)).join(" ") });

export class Regions {
  #wedge = svg("path", { class: "area cosine" });
  #disc = svg("path", { class: "area euclidean" });
  #rays = svg("path", { class: "edge cosine" });
  #rim = svg("path", { class: "edge euclidean" });
  #arrow = svg("path", { class: "arrow" });
  element = svg("svg", { class: "regions" }, this.#wedge, this.#disc, this.#rays, this.#rim, this.#arrow);

  draw(pose, camera, frame, arrowSize) {
    clipTo(this.element, frame);
    const { area, edge } = wedgePaths(pose, camera, frame);
    set(this.#wedge, { d: area });
    set(this.#rays, { d: edge });
    for (const path of [this.#disc, this.#rim]) set(path, { d: discPath(pose, camera, frame) });
    set(this.#arrow, { d: arrowPath(pose, camera, frame, arrowSize) });
  }
}

export class Axes {
  element = svg("g", { class: "axes" });

  draw([across, up], camera, frame, unit) {
    const { left, right, bottom, top } = extentOf(camera, frame);
    const finest = roundStep((3.4 * unit) / camera.scale);
    const texts = [...ticks(left, right, finest), ...ticks(bottom, top, finest)].map(
      ({ text }) => text.length,
    );
    const step = roundStep((Math.max(3.4, 1 + Math.max(...texts) / 2) * unit) / camera.scale);
    const floor = frame.top + frame.height;
    const sideways = (x, y) => `translate(${x} ${y}) rotate(-90)`;
    const fits = (at, start, size) => at > start + unit && at < start + size - unit;
    fill(
      this.element,
      ticks(left, right, step).map(({ value, text }) => {
        const [x] = toScreen(camera, frame, value, 0);
        const label = fits(x, frame.left, frame.width) && svg("text", { x, y: floor + 0.7 * unit }, text);
        return [svg("path", { d: `M${x} ${frame.top}V${floor}` }), label];
      }),
      ticks(bottom, top, step).map(({ value, text }) => {
        const [, y] = toScreen(camera, frame, 0, value);
        const label =
          fits(y, frame.top, frame.height) &&
          svg("text", { transform: sideways(frame.left - 0.6 * unit, y) }, text);
        return [svg("path", { d: `M${frame.left} ${y}h${frame.width}` }), label];
      }),
      svg("rect", boxAttributes(frame)),
      svg("text", { class: "title", x: frame.left + frame.width / 2, y: floor + 1.65 * unit }, across),
      svg(
        "text",
        { class: "title", transform: sideways(frame.left - 1.6 * unit, frame.top + frame.height / 2) },
        up,
      ),
    );
  }
}

/** The unnamed words, on a canvas because they are thousands. A new set fades in over the last. */
export class Crowd {
  element = html("canvas");
  #points = new Float64Array();
  #earlier = this.#points;

  /** `encoded` is x, y, x, y, … as base64 of float64. */
  replace(encoded) {
    const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
    [this.#earlier, this.#points] = [this.#points, new Float64Array(bytes.buffer)];
  }

  draw(camera, frame, unit, progress) {
    const { element } = this;
    const [width, height] = [frame.width, frame.height].map((side) => Math.round(side * devicePixelRatio));
    Object.assign(element, { width, height });
    for (const [name, value] of Object.entries(frame)) element.style[name] = `${value}px`;
    if (progress === 1) this.#earlier = this.#points;

    const context = element.getContext("2d");
    const [scale, radius] = [camera.scale * devicePixelRatio, 0.1 * unit * devicePixelRatio];
    context.fillStyle = DOT_COLOUR;
    const layers =
      this.#earlier === this.#points
        ? [[this.#points, 1]]
        : [
            [this.#earlier, 1 - progress],
            [this.#points, progress],
          ];
    for (const [points, weight] of layers) {
      context.globalAlpha = 0.42 * weight;
      for (let index = 0; index < points.length; index += 2) {
        const x = width / 2 + (points[index] - camera.x) * scale;
        const y = height / 2 - (points[index + 1] - camera.y) * scale;
        if (x < 0 || x > width || y < 0 || y > height) continue;
        context.beginPath();
        context.arc(x, y, radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }
}

/** The whole plane in small, with the close-up's outline. */
export class Overview {
  #paper = svg("rect", { class: "paper" });
  #regions = new Regions();
  #window = svg("rect", { class: "window" });
  #query = svg("circle", { class: "marker" });
  #contents = svg("svg", {}, this.#window, svg("g", { class: "query" }, this.#query));
  element = svg("g", { class: "overview" }, this.#paper, this.#regions.element, this.#contents);

  /** `seen` is the extent of the close-up. */
  draw(pose, camera, frame, seen, unit) {
    set(this.#paper, boxAttributes(frame));
    this.#regions.draw(pose, camera, frame, 0.35 * unit);
    clipTo(this.#contents, frame);
    const [[left, top], [right, bottom]] = [
      [seen.left, seen.top],
      [seen.right, seen.bottom],
    ].map((corner) => toScreen(camera, frame, ...corner));
    set(this.#window, {
      x: left,
      y: top,
      width: Math.max(2, right - left),
      height: Math.max(2, bottom - top),
    });
    const [cx, cy] = toScreen(camera, frame, pose.x, pose.y);
    set(this.#query, { cx, cy, r: 0.26 * unit });
  }
}

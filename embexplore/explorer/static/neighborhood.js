// The layout of a picture that is a neighbourhood: no scales, and a band from each word to the one most like it.

import { boxAttributes } from "./backdrop.js";
import { fit, toScreen } from "./camera.js";
import { set, svg } from "./dom.js";

const LEAST_SPAN = 0.6; // The server's pictures are about 1 across, unless all their words lie in one place.

export class Neighborhood {
  #border = svg("rect");
  #bands = svg("path", { class: "bands" });
  element = svg("g", { class: "neighborhood" }, this.#border, this.#bands);
  #links = [];

  describe({ marks }) {
    return `${marks.length} near words, with like words together.`;
  }

  frameIn(width, height) {
    return { left: 1, top: 1, width: width - 2, height: height - 2 };
  }

  /** The words spread most along x, so in an upright frame they are given a quarter turn. */
  orient(data, frame) {
    if (frame.height <= frame.width) return data;
    const [x, y] = data.query_xy;
    const marks = data.marks.map((mark) => ({ ...mark, x: mark.y, y: -mark.x }));
    return { ...data, query_xy: [y, -x], marks };
  }

  cameraFor({ marks, query_xy: [x, y] }, frame, unit) {
    const inner = { width: frame.width - 5 * unit, height: frame.height - 3.4 * unit }; // The rest is for labels.
    return fit([{ x, y }, ...marks], inner, 0, LEAST_SPAN);
  }

  ringsFor() {
    return 9;
  }

  arrange({ marks, links }) {
    this.#links = links.map((ends) => ends.map((end) => marks[end].word));
    return { backdrop: null, obstacles: [] };
  }

  /** `places` has where each word is now, so that the bands glide with their words. */
  draw(_from, _to, _share, { camera, frame }, places) {
    const at = (word) => toScreen(camera, frame, places.get(word).x, places.get(word).y).join(" ");
    set(this.#border, boxAttributes(frame));
    set(this.#bands, { d: this.#links.map(([start, end]) => `M${at(start)}L${at(end)}`).join("") });
    return null;
  }
}

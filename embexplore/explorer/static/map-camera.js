// Which part of the map is in view: its centre (x, y), and a `zoom` that is 1 when the whole map fits.

import { motionTime } from "./dom.js";

const FILLED = 0.94; // Of the frame, by the whole map.
const MOST_ZOOM = 256;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Camera {
  width = 0; // The frame's, in pixels.
  height = 0;
  #bounds;
  #onMove;
  #flight;

  constructor(bounds, onMove) {
    this.#bounds = bounds;
    this.#onMove = onMove;
    Object.assign(this, this.whole);
  }

  get whole() {
    const { left, right, top, bottom } = this.#bounds;
    return { x: (left + right) / 2, y: (top + bottom) / 2, zoom: 1 };
  }

  /** Pixels to a unit of the map. */
  get scale() {
    const { left, right, top, bottom } = this.#bounds;
    return this.zoom * FILLED * Math.min(this.width / (right - left), this.height / (bottom - top));
  }

  toScreen(x, y) {
    return [this.width / 2 + (x - this.x) * this.scale, this.height / 2 + (y - this.y) * this.scale];
  }

  toMap(left, top) {
    return [this.x + (left - this.width / 2) / this.scale, this.y + (top - this.height / 2) / this.scale];
  }

  /** Moves the picture by so many pixels. */
  pan(across, down) {
    this.#jump({ x: this.x - across / this.scale, y: this.y - down / this.scale, zoom: this.zoom });
  }

  /** The point under the pixel (left, top) stays there. */
  zoomBy(factor, left = this.width / 2, top = this.height / 2) {
    const [x, y] = this.toMap(left, top);
    const zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    const shrink = this.zoom / zoom;
    this.#jump({ x: x + (this.x - x) * shrink, y: y + (this.y - y) * shrink, zoom });
  }

  /** A long flight rises on its way, so that the eye can follow it. */
  flyTo(target) {
    cancelAnimationFrame(this.#flight);
    const [from, started, duration] = [{ ...this }, performance.now(), 2.5 * motionTime()];
    const frames = (Math.hypot(target.x - from.x, target.y - from.y) * this.scale) / this.width / from.zoom;
    const rise = Math.log1p(frames * Math.min(from.zoom, target.zoom));
    const step = () => {
      const time = duration ? Math.min(1, (performance.now() - started) / duration) : 1;
      const eased = time * time * (3 - 2 * time);
      const between = (a, b) => a + (b - a) * eased;
      // The centre follows the width of the view, or a flight inwards would lose sight of its target.
      const span = between(1 / from.zoom, 1 / target.zoom) * Math.exp(rise * 4 * eased * (1 - eased));
      this.#set({ x: between(from.x, target.x), y: between(from.y, target.y), zoom: 1 / span });
      if (time < 1) this.#flight = requestAnimationFrame(step);
    };
    step();
  }

  #jump(place) {
    cancelAnimationFrame(this.#flight);
    this.#set(place);
  }

  #set({ x, y, zoom }) {
    const { left, right, top, bottom } = this.#bounds;
    this.x = clamp(x, left, right);
    this.y = clamp(y, top, bottom);
    this.zoom = clamp(zoom, 1, MOST_ZOOM);
    this.#onMove();
  }
}

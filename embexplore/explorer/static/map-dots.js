// Draws the words' dots. They are written straight into pixels, which needs no graphics card to be quick.

const OPACITY = 0.8; // So that a crowd shows its mean colour, and not only that of its top dot.
const MOST_PIXEL_RATIO = 2;

export class Dots {
  #context;
  #words;
  #image = null;

  constructor(canvas, words) {
    this.#context = canvas.getContext("2d", { alpha: false });
    this.#words = words;
  }

  /** `colors` has red, green and blue for each word, and `background` has them once. `radius` is in CSS pixels. */
  draw(camera, colors, background, radius) {
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const { data, width, height } = this.#blank(camera.width * ratio, camera.height * ratio, background);
    const pixels = new Uint8Array(data.buffer);
    const { reach, stamp } = disc(radius * ratio);
    const scale = camera.scale * ratio;
    // The origin is rounded apart from the dots, so that they move as one.
    const [originX, originY] = camera.toScreen(0, 0).map((value) => Math.round(value * ratio));
    const { x, y, count } = this.#words;

    // Backwards, so that the first words, which are usually the commonest, lie on top.
    for (let index = count - 1; index >= 0; index--) {
      const left = originX + Math.round(x[index] * scale);
      const top = originY + Math.round(y[index] * scale);
      if (left < -reach || top < -reach || left >= width + reach || top >= height + reach) continue;
      const red = colors[3 * index];
      const green = colors[3 * index + 1];
      const blue = colors[3 * index + 2];
      for (let part = 0; part < stamp.length; part += 3) {
        const column = left + stamp[part];
        const line = top + stamp[part + 1];
        if (column < 0 || line < 0 || column >= width || line >= height) continue;
        const at = 4 * (line * width + column);
        const cover = stamp[part + 2];
        pixels[at] += ((red - pixels[at]) * cover) >> 8;
        pixels[at + 1] += ((green - pixels[at + 1]) * cover) >> 8;
        pixels[at + 2] += ((blue - pixels[at + 2]) * cover) >> 8;
      }
    }
    this.#context.putImageData(this.#image, 0, 0);
  }

  #blank(exactWidth, exactHeight, background) {
    const [width, height] = [Math.ceil(exactWidth), Math.ceil(exactHeight)];
    if (this.#image?.width !== width || this.#image.height !== height) {
      Object.assign(this.#context.canvas, { width, height });
      this.#image = new ImageData(width, height);
    }
    const [pixel] = new Uint32Array(Uint8Array.of(...background, 255).buffer);
    new Uint32Array(this.#image.data.buffer).fill(pixel);
    return this.#image;
  }
}

/** The pixels of a soft-edged disc, in threes: across, down, and how much it covers, out of 256. */
function disc(radius) {
  const reach = Math.ceil(radius);
  const parts = [];
  for (let down = -reach; down <= reach; down++) {
    for (let across = -reach; across <= reach; across++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(across, down));
      if (cover > 0) parts.push(across, down, Math.round(256 * OPACITY * cover));
    }
  }
  return { reach, stamp: Int32Array.from(parts) };
}

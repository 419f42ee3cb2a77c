// Chooses the words that have a label at each level of zoom.
//
// A level is worked out for the whole map, so panning never changes a label. Each level keeps the labels of the
// one before. Zooming in only moves labels apart, so those of a level stay clear of each other until the next.

const LEVELS_PER_DOUBLING = 2;

export class LevelsOfDetail {
  #words;
  #wholeScale;
  #widthOf;
  #height;
  #levels = [];

  /** `wholeScale` is the scale at a zoom of 1. `widthOf(index)` and `height` give a label's size, in pixels. */
  constructor(words, wholeScale, widthOf, height) {
    this.#words = words;
    this.#wholeScale = wholeScale;
    this.#widthOf = widthOf;
    this.#height = height;
  }

  /** The indexes of the words that have a label. */
  at(zoom) {
    const level = Math.floor(LEVELS_PER_DOUBLING * Math.log2(zoom));
    while (this.#levels.length <= level) this.#levels.push(this.#choose(this.#levels.length));
    return this.#levels[level];
  }

  /** Words come in the file's order, which is usually by frequency. Each gets a label if there is room. */
  #choose(level) {
    const { x, y, count, skipped } = this.#words;
    const scale = this.#wholeScale * 2 ** (level / LEVELS_PER_DOUBLING);
    // A label takes the cells of a grid that it touches, and a margin of cells, to leave the dots in sight.
    const cell = 1.1 * this.#height;
    const taken = new Set();
    const key = (column, line) => column * 2 ** 16 + line;
    const cellsOf = (index) => {
      const [middle, half] = [x[index] * scale, this.#widthOf(index) / 2];
      const [first, last] = [middle - half, middle + half].map((edge) => Math.floor(edge / cell));
      return { first, last, line: Math.floor((y[index] * scale) / cell) };
    };
    const hasRoom = (index) => {
      // Most words fail at their own cell, before their text is measured.
      if (taken.has(key(Math.floor((x[index] * scale) / cell), Math.floor((y[index] * scale) / cell))))
        return false;
      const { first, last, line } = cellsOf(index);
      for (let column = first; column <= last; column++) if (taken.has(key(column, line))) return false;
      return true;
    };

    const chosen = new Set();
    const choose = (index) => {
      chosen.add(index);
      const { first, last, line } = cellsOf(index);
      for (let column = first - 1; column <= last + 1; column++) {
        for (const near of [line - 1, line, line + 1]) taken.add(key(column, near));
      }
    };
    this.#levels.at(-1)?.forEach(choose);
    for (let index = 0; index < count; index++) if (!skipped.has(index) && hasRoom(index)) choose(index);
    return [...chosen];
  }
}

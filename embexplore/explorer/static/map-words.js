// The map's words and where they lie. A word's `index` is its place among them, and its `row` is the model's.

export const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

export class Words {
  #indexes;

  constructor({ words, rows, positions, skipped }) {
    const pairs = new Float32Array(bytesOf(positions).buffer);
    this.count = words.length;
    this.texts = words;
    this.rows = rows;
    this.x = pairs.filter((_, at) => at % 2 === 0);
    this.y = pairs.filter((_, at) => at % 2 === 1);
    this.skipped = new Set(skipped); // They are drawn, but only a search or a list names them.
    this.#indexes = new Map(rows.map((row, index) => [row, index]));
    this.bounds = this.boundsOf([...rows.keys()]);
  }

  /** Undefined for a row that is not on the map. */
  indexOf(row) {
    return this.#indexes.get(row);
  }

  boundsOf(indexes) {
    const [[left, right], [top, bottom]] = [this.x, this.y].map((values) => [
      indexes.reduce((least, index) => Math.min(least, values[index]), Infinity),
      indexes.reduce((most, index) => Math.max(most, values[index]), -Infinity),
    ]);
    return { left, right, top, bottom };
  }

  /** The word nearest to a point, or null if none is within `reach`. */
  nearest(x, y, reach) {
    let [best, least] = [null, reach ** 2];
    for (let index = 0; index < this.count; index++) {
      const squared = (this.x[index] - x) ** 2 + (this.y[index] - y) ** 2;
      if (squared < least && !this.skipped.has(index)) [best, least] = [index, squared];
    }
    return best;
  }
}

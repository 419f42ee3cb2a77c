// One space's card: its picture or pictures, its two lists, and a line about the word that is pointed at.

import { fill, html } from "./dom.js";
import { METRICS, count, counted, degrees, number } from "./format.js";
import { List } from "./list.js";
import { Neighborhood } from "./neighborhood.js";
import { Picture } from "./picture.js";
import { Plane } from "./plane.js";

export class Side {
  #heading = html("h2");
  #figures = html("div", { class: "figures" });
  #readout = html("p", { class: "readout" });
  #pictures = [];
  #lists;
  #answer;
  #spell;

  /** `name` is "original" or "reduced". */
  constructor(name, state, model) {
    this.name = name;
    this.#lists = METRICS.map((metric) => new List(name, metric, state, model));
    const lists = html(
      "div",
      { class: "lists" },
      this.#lists.map((list) => list.element),
    );
    this.element = html(
      "section",
      { class: `card side ${name}` },
      this.#heading,
      this.#figures,
      lists,
      this.#readout,
    );
  }

  /** Takes the card away, with all its words. */
  clear() {
    this.element.hidden = true;
    this.#answer = null;
    for (const list of this.#lists) list.clear();
    while (this.#pictures.length) this.#pictures.pop().remove();
  }

  /** Shows all but the pictures: `draw` does that. */
  show(answer, spell) {
    this.element.hidden = false;
    [this.#answer, this.#spell] = [answer, spell];
    const planes = answer.planes[this.name];
    const bytes = answer.sizes?.[this.name]; // A word's size, where that is worth saying.
    const [time, ...rest] = planes[0].heading.split(": ");
    const size = bytes ? html("small", {}, ` ${counted(bytes, "byte")} a word`) : null;
    fill(this.#heading, html("div", {}, time, " ", html("span", {}, rest.join(": "))), size);
    this.#heading.title = planes[0].heading;
    for (const list of this.#lists) list.show(answer.comparison, planes, spell);
  }

  /** `choice` is "close", "whole" or "neighborhood". Pictures that can stay do, so that their words glide. */
  draw(choice) {
    if (!this.#answer) return;
    const { planes, neighborhoods } = this.#answer;
    const [Layout, all] =
      choice === "neighborhood" ? [Neighborhood, [neighborhoods[this.name]]] : [Plane, planes[this.name]];
    const staying = this.#pictures[0]?.layout instanceof Layout ? all.length : 0;
    while (this.#pictures.length > staying) this.#pictures.pop().remove();
    while (this.#pictures.length < all.length) {
      this.#pictures.push(new Picture(this.#figures, new Layout({ followsStrays: this.name === "reduced" })));
    }
    this.#pictures.forEach((picture, index) => {
      if (Layout === Plane) picture.layout.isClose = choice === "close";
      picture.show(all[index], this.#spell);
    });
  }

  /** The word of a picture that a pointer's event is nearest to, or null. */
  wordAt(event) {
    return this.#pictures.map((picture) => picture.wordAt(event)).find((word) => word !== null) ?? null;
  }

  /** `word` is null if none is pointed at. Its `entry`, which an expression's word lacks, has its figures. */
  point(word, entry) {
    if (!this.#answer) return;
    const standing = entry?.[this.name];
    for (const list of this.#lists) list.point(word, standing);
    for (const picture of this.#pictures) picture.point(word);
    this.#readout.classList.toggle("pointed", standing !== undefined);
    fill(this.#readout, standing ? facts(this.#spell(word), standing) : this.summary());
  }

  summary() {
    const { k, agreement, kept, original } = this.#answer.comparison;
    const agreed = `The metrics agree on ${count(Math.round(agreement[this.name] * k))} of ${count(k)}.`;
    if (this.name === "original") return agreed;
    const [cosine, euclidean] = METRICS.map((metric) =>
      count(Math.round(kept[metric] * original[metric].length)),
    );
    return `${agreed} Cosine keeps ${cosine}, and Euclidean keeps ${euclidean}.`;
  }
}

function facts(word, standing) {
  const fact = (name, value, metric) =>
    html("span", { class: metric }, `${name} `, html("b", {}, value), " ");
  return [
    html("bdi", {}, word),
    " ",
    fact("cosine rank", count(standing.cosine_rank), "cosine"),
    fact("angle", degrees(standing.angle), "cosine"),
    fact("Euclidean rank", count(standing.euclidean_rank), "euclidean"),
    fact("distance", number(standing.distance), "euclidean"),
    fact("length", number(standing.length)),
  ];
}

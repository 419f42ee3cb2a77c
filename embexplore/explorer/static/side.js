// One space's card: its plane or planes, its two lists, and a line about the word that is pointed at.

import { fill, html } from "./dom.js";
import { METRICS, count, counted, degrees, number } from "./format.js";
import { List } from "./list.js";
import { Plane } from "./plane.js";

export class Side {
  #heading = html("h2");
  #figures = html("div", { class: "figures" });
  #readout = html("p", { class: "readout" });
  #planes = [];
  #lists;
  #zoom;
  #comparison;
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
    this.#comparison = null;
    for (const list of this.#lists) list.clear();
    while (this.#planes.length) this.#planes.pop().remove();
  }

  /** `bytes` is a word's size, where that is worth saying. */
  show(comparison, planes, spell, bytes) {
    this.element.hidden = false;
    [this.#comparison, this.#spell] = [comparison, spell];
    const [time, ...rest] = planes[0].heading.split(": ");
    const size = bytes ? html("small", {}, ` ${counted(bytes, "byte")} a word`) : null;
    fill(this.#heading, html("div", {}, time, " ", html("span", {}, rest.join(": "))), size);
    this.#heading.title = planes[0].heading;
    for (const list of this.#lists) list.show(comparison, planes, spell);

    while (this.#planes.length > planes.length) this.#planes.pop().remove();
    const options = { zoom: this.#zoom, followsStrays: this.name === "reduced" };
    while (this.#planes.length < planes.length) this.#planes.push(new Plane(this.#figures, options));
    this.#planes.forEach((plane, index) => plane.show(planes[index], spell));
  }

  zoomTo(zoom) {
    this.#zoom = zoom;
    for (const plane of this.#planes) plane.zoomTo(zoom);
  }

  point(word) {
    if (!this.#comparison) return;
    const standing = this.#comparison.words.find((entry) => entry.word === word)?.[this.name];
    for (const list of this.#lists) list.point(word, standing);
    for (const plane of this.#planes) plane.point(word);
    this.#readout.classList.toggle("pointed", standing !== undefined);
    fill(this.#readout, standing ? facts(this.#spell(word), standing) : this.summary());
  }

  summary() {
    const { k, agreement, kept, original } = this.#comparison;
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

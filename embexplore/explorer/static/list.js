// One metric's neighbours in one space.

import { $$, fill, html, motionTime } from "./dom.js";
import { METRIC_TITLES, compact, count, degrees, number } from "./format.js";
import { icon } from "./markers.js";
import { textWidth } from "./ruler.js";

const NARROWEST = 0.68; // A long word is narrowed to this share of its width at most. Then it takes two lines.

/** The text that finds exactly this word. In a table of tokens, the word itself may be read as another. */
export const queryFor = (entries, word) => entries.find((entry) => entry.word === word)?.query ?? word;

const wordCell = (text) => html("span", { class: "word" }, html("bdi", {}, text));

export class List {
  #heading = html("h3");
  #items = html("ol");
  #absentee = html("p", { class: "row absentee" }); // The word that is pointed at, if it is not in this list.
  #side;
  #metric;
  #state;
  #model;
  #spell;
  #query;
  #words = [];

  constructor(side, metric, state, model) {
    [this.#side, this.#metric, this.#state, this.#model] = [side, metric, state, model];
    this.element = html("div", { class: `list ${metric}` }, this.#heading, this.#items, this.#absentee);
    new ResizeObserver(() => this.#narrowLongWords()).observe(this.element);
  }

  show(comparison, planes, spell) {
    const plane = planes.find(({ metrics }) => metrics.includes(this.#metric));
    const distance = number(plane.radius, plane.radius < 10 ? 2 : 1);
    const reach = this.#metric === "cosine" ? degrees(plane.half_angle) : distance;
    fill(
      this.#heading,
      METRIC_TITLES[this.#metric],
      " ",
      html("span", { title: `All lie within ${reach} of the query.` }, `≤ ${reach}`),
    );
    this.#items.ariaLabel = `${plane.heading}, by ${METRIC_TITLES[this.#metric]}`;

    const entries = comparison[this.#side][this.#metric];
    const earlier = comparison.query === this.#query ? this.#words : null;
    [this.#spell, this.#query, this.#words] = [spell, comparison.query, entries.map(({ word }) => word)];
    const untied = entries.length - comparison[this.#side].tied[this.#metric];
    fill(
      this.#items,
      entries.map((entry, index) => {
        const rank = index < untied ? index + 1 : null;
        return this.#item(entry, rank, entries.length, queryFor(comparison.words, entry.word));
      }),
    );
    this.element.style.setProperty("--rows", entries.length + 1);
    this.#narrowLongWords();
    if (earlier) this.#glideFrom(earlier);
    else this.#items.scrollTop = 0;
  }

  clear() {
    this.#query = null;
    fill(this.#items);
  }

  point(word, standing) {
    const index = this.#words.indexOf(word);
    [...this.#items.children].forEach((item, at) => item.classList.toggle("pointed", at === index));
    const isAbsent = standing !== undefined && index < 0;
    this.#absentee.classList.toggle("pointed", isAbsent);
    if (isAbsent) {
      const rank = html("span", { class: "rank" }, count(standing[`${this.#metric}_rank`]));
      fill(this.#absentee, rank, wordCell(this.#spell(word)));
    } else {
      fill(this.#absentee);
    }
    if (index >= 0 && !this.#items.matches(":hover, :focus-within"))
      this.#reveal(this.#items.children[index]);
  }

  /** A word that is tied with some that are left out has no `rank`. */
  #item(entry, rank, k, query) {
    const kind = entry.only_this_metric ? this.#metric : "both";
    const score = `${this.#metric === "cosine" ? "similarity" : "distance"} ${number(entry.score, 3)}`;
    const link = html(
      "a",
      { class: `row ${kind}`, "data-word": entry.word, title: `${this.#spell(entry.word)}: ${score}` },
      rank === null
        ? html("span", { class: "rank", role: "img", "aria-label": "tied:" }, "=")
        : html("span", { class: "rank", "aria-hidden": true }, String(rank)),
      icon(kind, entry.only_this_metric ? "only this metric:" : null),
      wordCell(this.#spell(entry.word)),
      this.#change(entry, k),
    );
    return html("li", { class: rank === null ? "tied" : null }, this.#state.link(link, { query }));
  }

  #change(entry, k) {
    const isBefore = this.#side === "original";
    const otherRank = isBefore ? entry.rank_after : entry.rank_before;
    if (otherRank === undefined) return null; // The other space is not fitted yet.
    if (otherRank !== null && otherRank <= k) return null;
    const [first, second] = this.#model.against ? ["in the first", "in the second"] : ["before", "after"];
    const title = `rank ${count(otherRank)} ${isBefore ? second : first}`;
    return html(
      "span",
      { class: isBefore ? "lost" : "new", title },
      isBefore ? `→${compact(otherRank)}` : "+",
    );
  }

  /** The lists' width is fixed, or the pictures would jump with every answer. Fonts and words vary widely. */
  #narrowLongWords() {
    const cells = $$(".word", this.#items);
    if (!cells.length) return;
    const { fontWeight, fontSize, fontFamily } = getComputedStyle(cells[0]);
    const font = `${fontWeight} ${fontSize} ${fontFamily}`;
    const shares = cells.map((cell) => cell.clientWidth / (textWidth(cell.textContent, font) + 2));
    // All are measured before any is changed, so the page is laid out once.
    cells.forEach((cell, index) => {
      cell.style.setProperty("--narrowed", Math.max(NARROWEST, Math.min(1, shares[index])));
    });
  }

  #glideFrom(earlier) {
    this.#words.forEach((word, index) => {
      const was = earlier.indexOf(word);
      if (was === index) return;
      const from = was < 0 ? { opacity: 0.5 } : { transform: `translateY(${(was - index) * 100}%)` };
      this.#items.children[index].animate([{ ...from, offset: 0 }], {
        duration: motionTime() / 2,
        easing: "ease-out",
      });
    });
  }

  /** Scrolls only this list, where scrollIntoView would move the page too. */
  #reveal(item) {
    const list = this.#items;
    const lowest = item.offsetTop + item.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(item.offsetTop, Math.max(lowest, list.scrollTop));
  }
}

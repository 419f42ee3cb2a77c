// The word in focus: the one that is pointed at, or else the one that was searched for.

import { ask, oneAtATime } from "./api.js";
import { showFittedWidths, showSizes } from "./controls.js";
import { $, set } from "./dom.js";
import { METRICS } from "./format.js";
import { showCard, summary } from "./map-card.js";
import { showError, showNotices } from "./messages.js";
import { differences } from "./state.js";

const WORDS_IN_SIGHT = 150; // About so many, at the end of a flight.

export class Pointing {
  index = null; // Of the word that is pointed at.
  #state;
  #model;
  #words;
  #picture;
  #searched = null; // The server's answers.
  #pointed = null;
  #isFlightDue = false;
  #search = oneAtATime((settings, newer) => this.#askAboutQuery(settings, newer));
  #lookUp = oneAtATime((index) => this.#askAboutDot(index));

  constructor(state, model, words, picture) {
    this.#state = state;
    this.#model = model;
    this.#words = words;
    this.#picture = picture;
    let last = null; // The settings, while this view is on show. So arriving starts no flight.
    state.watch(() => {
      const earlier = last;
      last = state.view === "map" ? state.settings : null;
      this.point(null);
      if (!last) return;
      if (earlier) {
        const isEnteredAgain = $("#query").matches(":focus") && !differences(earlier, last).length;
        if (isEnteredAgain || earlier.query !== last.query) this.#isFlightDue = true;
      }
      this.refresh();
    });
  }

  refresh() {
    set($("#map-word"), { "aria-busy": true });
    this.#search(this.#state.settings);
  }

  point(index) {
    if (index === this.index) return;
    this.index = index;
    $("#map-surface").classList.toggle("pointing", index !== null);
    if (index !== null) return this.#lookUp(index);
    this.#pointed = null;
    this.#show();
  }

  pointAtCentre() {
    const { x, y } = this.#picture.camera;
    this.point(this.#words.nearest(x, y, Infinity));
  }

  /** Goes to the Neighbours view: for this word or, if it is null, for the searched one. */
  async open(index) {
    const answer = index === null ? this.#state.settings : await this.#answerFor(index);
    if (answer) this.#state.go({ view: "neighbors", query: answer.query });
  }

  #answerFor(index) {
    return ask("map/word", { ...this.#state.settings, row: this.#words.rows[index] }).catch((error) => {
      if (this.#state.view === "map") showError(error.message);
      return null;
    });
  }

  async #askAboutDot(index) {
    const answer = await this.#answerFor(index);
    if (this.index === null) return;
    this.#pointed = answer;
    this.#show();
  }

  async #askAboutQuery(settings, newer) {
    const answer = await ask("map/word", settings).catch((error) => error);
    if (newer() || this.#state.view !== "map") return;
    const failed = answer instanceof Error;
    showError(failed ? answer.message : null);
    showNotices(failed ? [] : answer.notices);
    showFittedWidths(answer.fit?.fitted_widths, this.#state, this.#model);
    showSizes(answer.sizes, this.#state);
    this.#searched = failed ? null : answer;
    if (this.#searched && this.#isFlightDue) this.#flyTo(answer);
    this.#isFlightDue = false;
    this.#show();
    set($("#map-word"), { "aria-busy": false });
  }

  #show() {
    const answer = this.#pointed ?? this.#searched;
    showCard(answer, this.#words, this.#state, () => this.#flyTo(answer));
    $("#map-announcement").textContent = answer ? summary(answer, this.#words) : "";
    this.#picture.setFocus(answer ? { ...this.#dotsOf(answer), isVeiled: answer === this.#pointed } : null);
  }

  #dotsOf(answer) {
    const mapped = (metric) =>
      answer.neighbors[metric]
        .map(({ row, lost }) => ({ index: this.#words.indexOf(row), lost }))
        .filter(({ index }) => index !== undefined);
    const neighbors = Object.fromEntries(METRICS.map((metric) => [metric, mapped(metric)]));
    return { index: this.#words.indexOf(answer.row), neighbors };
  }

  /** A word without a dot is stood in for by its nearest neighbour that has one. */
  #flyTo(answer) {
    const { index, neighbors } = this.#dotsOf(answer);
    const target = index ?? neighbors.cosine[0]?.index;
    if (target === undefined) return;
    const { x, y, count } = this.#words;
    const zoom = Math.max(1, Math.sqrt(count / WORDS_IN_SIGHT));
    this.#picture.camera.flyTo({ x: x[target], y: y[target], zoom });
  }
}

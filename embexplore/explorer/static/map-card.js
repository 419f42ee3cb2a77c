// The card beside the map: one word's neighbours under each metric, and which of them are lost.

import { $, fill, html } from "./dom.js";
import { METRIC_TITLES, METRICS, count } from "./format.js";

/** `answer` is the server's, or null. `onFind` flies to the word. */
export function showCard(answer, words, state, onFind) {
  const card = $("#map-word");
  const hadFocus = card.contains(document.activeElement);
  if (!answer) return fill(card, html("p", { id: "map-word-key" }, "Point at a word, or search for one."));

  const hasDot = ({ row }) => words.indexOf(row) !== undefined;
  const neighbors = METRICS.flatMap((metric) => answer.neighbors[metric]);
  const find = html("button", { type: "button" }, "Find");
  find.onclick = onFind;
  find.disabled = !hasDot(answer) && !answer.neighbors.cosine.some(hasDot);
  const open = state.link(html("a", {}, "Open"), { view: "neighbors", query: answer.query });
  open.title = "In the Neighbours view";

  const item = (neighbor) => {
    const link = html("a", {}, html("bdi", {}, neighbor.word));
    const element = html("li", {}, state.link(link, { query: neighbor.query }));
    element.toggleAttribute("data-lost", neighbor.lost);
    element.toggleAttribute("data-unmapped", !hasDot(neighbor));
    return element;
  };
  const list = (metric) =>
    html(
      "div",
      { class: metric },
      html(
        "h3",
        {},
        METRIC_TITLES[metric],
        answer.is_measured ? html("span", {}, keeps(answer, metric)) : null,
      ),
      html("ol", {}, answer.neighbors[metric].map(item)),
    );

  const notes = [];
  if (neighbors.some(({ lost }) => lost))
    notes.push("Lost neighbours are struck out, and their lines are dashed.");
  if (!neighbors.every(hasDot)) notes.push("Those in italics are not on the map.");
  fill(
    card,
    html("header", {}, html("h2", {}, html("bdi", {}, answer.word)), find, open),
    hasDot(answer) ? null : html("p", { id: "map-absence" }, absence(answer, words)),
    html("div", { id: "map-lists" }, METRICS.map(list)),
    html("p", { id: "map-word-key" }, notes.join(" ")),
  );
  if (hadFocus) $("#map-surface").focus({ preventScroll: true });
}

/** For a screen reader. */
export function summary(answer, words) {
  if (words.indexOf(answer.row) === undefined) return `${answer.word}. ${absence(answer, words)}`;
  const figures = METRICS.map((metric) => `${METRIC_TITLES[metric]}${keeps(answer, metric)}.`);
  return [`${answer.word}.`, ...(answer.is_measured ? figures : [])].join(" ");
}

function keeps({ neighbors }, metric) {
  return ` keeps ${neighbors[metric].filter(({ lost }) => !lost).length} of ${neighbors[metric].length}`;
}

function absence({ is_word, row }, words) {
  if (!is_word) return "An expression has no dot. Its neighbours are marked.";
  if (row === null) return "Not on the map. Its neighbours are marked.";
  return `Not on the map: it is word ${count(row + 1)}, and the map has the first ${count(words.count)}.`;
}

// A study of a second model has one width, so bars take the curves' place.

import { html } from "./dom.js";
import { MEASURES, SERIES_TITLES, captionOf, differenceOf, seriesOf } from "./measures.js";

// Neither model comes before the other, so nothing is kept or lost.
const OF_TWO_MODELS = {
  neighbors_kept: { title: "Neighbours shared", meaning: (k) => `how many of a word's ${k} nearest both pick` },
  pair_correlation: { meaning: () => "how alike the models' orders of random pairs are" },
};

/** `name` is a measure's. */
export function bars(study, name) {
  const [contest, measure] = [study.rows[0][name], { ...MEASURES[name], ...OF_TWO_MODELS[name] }];
  return html(
    "figure",
    {},
    captionOf(measure, study),
    html(
      "dl",
      {},
      seriesOf(contest).map(([series, value]) => bar(series, value, measure)),
    ),
    html("p", { class: "faint" }, differenceOf(contest, measure)),
  );
}

function bar(series, value, measure) {
  const track = html("dd", { class: `bar ${series}`, "aria-hidden": true });
  track.style.setProperty("--share", Math.max(0, value));
  return [html("dt", {}, SERIES_TITLES[series]), track, html("dd", {}, measure.text(value, 1))];
}

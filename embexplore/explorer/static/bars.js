// A study of a second model has one width, so bars take the curves' place.

import { html } from "./dom.js";
import { MEASURES, SERIES_TITLES, captionOf, outcomeOf, seriesOf } from "./measures.js";

/** `name` is a measure's. */
export function bars(study, name) {
  const [contest, measure] = [study.rows[0][name], MEASURES[name]];
  return html(
    "figure",
    {},
    captionOf(measure, study),
    html(
      "dl",
      {},
      seriesOf(contest).map(([series, value]) => bar(series, value, measure)),
    ),
    html("p", { class: "faint" }, outcomeOf(contest, measure)),
  );
}

function bar(series, value, measure) {
  const track = html("dd", { class: `bar ${series}`, "aria-hidden": true });
  track.style.setProperty("--share", Math.max(0, value));
  return [html("dt", {}, SERIES_TITLES[series]), track, html("dd", {}, measure.text(value, 1))];
}

// The study's two measures, as the curves and the bars both show them.

import { html } from "./dom.js";
import { number } from "./format.js";

export const MEASURES = {
  neighbors_kept: {
    title: "Neighbours kept",
    meaning: (k) => `how many of a word's ${k} nearest stay there`,
    text: (value, decimals) => `${number(100 * value, decimals)}%`,
  },
  pair_correlation: {
    title: "Pair correlation",
    meaning: () => "how well random pairs keep their order",
    text: (value, decimals) => number(value, decimals + 2),
  },
};

export const SERIES_TITLES = {
  cosine: "cosine (angles)",
  euclidean: "Euclidean (distances)",
  lengths_alone: "from lengths alone",
};

/** Each series that a contest has, with its value. */
export const seriesOf = (contest) =>
  Object.keys(SERIES_TITLES)
    .filter((one) => one in contest)
    .map((one) => [one, contest[one]]);

export const captionOf = ({ title, meaning }, study) =>
  html("figcaption", {}, html("h2", {}, title), html("span", {}, meaning(study.k)));

export function differenceOf(contest, { text }) {
  const [difference, low, high] = [contest.difference, contest.low, contest.high].map((value) =>
    text(value, 1),
  );
  return `Cosine minus Euclidean: ${difference} (95% interval ${low} to ${high}).`;
}

// What the pictures' marks mean, and how to read them.

import { html } from "./dom.js";
import { shortened } from "./format.js";
import { icon } from "./markers.js";

export function legend({ comparison, planes }, choice, query, model) {
  const isPlane = choice !== "neighborhood";
  const isExpression = planes.original.length > 1;
  const isCompared = "reduced" in planes;
  const hasTies = Object.keys(planes).some((side) => Object.values(comparison[side].tied).some(Boolean));
  const entry = (kind, ...text) => html("li", {}, icon(kind), text);
  const region = (kind, text) => html("li", {}, html("span", { class: `swatch ${kind}` }), text);
  const sign = (kind, mark, text) => html("li", {}, html("span", { class: kind }, mark), text);
  return [
    entry("query", html("bdi", {}, isExpression ? "query" : shortened(query, 16))),
    isPlane && isExpression && entry("term", "its words"),
    entry("cosine", "cosine only"),
    entry("euclidean", "Euclidean only"),
    entry("both", "both"),
    isCompared && entry("elsewhere", "other side's lists"),
    isPlane
      ? [entry("others", "other words"), region("cosine", "wedge: by angle"), region("euclidean", "disc: by distance")]
      : [entry("nearby", "other near words"), region("band", "most alike, by cosine")],
    isCompared && sign("lost", "→N", model.against ? "rank in the second" : "lost: new rank"),
    isCompared && sign("new", "+", "new"),
    hasTies && sign("new", "=", "tied"),
  ];
}

export function caption(answer, choice, model) {
  const sentences = choice === "neighborhood" ? aboutNeighborhoods(answer) : aboutPlanes(answer, choice);
  return [...sentences, howToPoint(model)].filter(Boolean).join(" ");
}

function aboutPlanes({ planes }, choice) {
  const own = Object.values(planes).map(([plane]) => plane.own_coordinates);
  return [
    own.includes(false) &&
      "Angles and distances to the query are drawn true. Gaps between other words mean nothing.",
    own.includes(true) && "Two dimensions are drawn as they are.",
    choice === "close" && "An arrow at the edge is a word beyond it.",
    planes.original.length > 1 && "An expression gives each metric its own point, and so its own plane.",
    !planes.original[0].others_are_all && "Dots are the next nearest words and a sample of the rest.",
  ];
}

function aboutNeighborhoods({ neighborhoods }) {
  const shown = Object.values(neighborhoods).map(({ variance_shown }) => `${Math.round(100 * variance_shown)}%`);
  return [
    `Like words lie together, so groups are often senses. PCA shows ${shown.join(" and ")} of how their directions vary:`,
    "words that look close may not be, and gaps to the query are no ranking.",
  ];
}

/** A shared page has answers only for its own `queries`. */
function howToPoint({ queries }) {
  const [point, choose] = matchMedia("(hover: none)").matches ? ["Tap", "tap again"] : ["Point at", "click"];
  return queries ? `${point} a word to follow it.` : `${point} a word to follow it; ${choose} to ask about it.`;
}

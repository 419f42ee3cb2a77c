// What the planes' marks mean, and how to read them.

import { html } from "./dom.js";
import { shortened } from "./format.js";
import { icon } from "./markers.js";

export function legend(planes, query, model) {
  const isExpression = planes.original.length > 1;
  const isCompared = "reduced" in planes;
  const entry = (kind, ...text) => html("li", {}, icon(kind), text);
  const region = (kind, text) => html("li", {}, html("span", { class: `swatch ${kind}` }), text);
  const sign = (kind, mark, text) => html("li", {}, html("span", { class: kind }, mark), text);
  return [
    entry("query", html("bdi", {}, isExpression ? "query" : shortened(query, 16))),
    isExpression && entry("term", "its words"),
    entry("cosine", "cosine only"),
    entry("euclidean", "Euclidean only"),
    entry("both", "both"),
    isCompared && entry("elsewhere", "in the other side's lists"),
    entry("others", "other words"),
    region("cosine", "wedge: by angle"),
    region("euclidean", "disc: by distance"),
    isCompared && sign("lost", "→N", model.against ? "rank in the second" : "lost: its new rank"),
    isCompared && sign("new", "+", "new"),
  ];
}

export function caption(planes, model) {
  const own = Object.values(planes).map(([plane]) => plane.own_coordinates);
  return [
    own.includes(false) &&
      "Angles and distances to the query are drawn true. Gaps between other words mean nothing.",
    own.includes(true) && "Two dimensions are drawn as they are.",
    planes.original.length > 1 && "An expression gives each metric its own point, and so its own plane.",
    !planes.original[0].others_are_all && "Dots are the next nearest words and a sample of the rest.",
    model.queries ? "Point at a word to follow it." : "Point at a word to follow it; click to ask about it.",
  ]
    .filter(Boolean)
    .join(" ");
}

// Each kind of word has a shape as well as a colour. The paths are about 10 units across.

import { svg } from "./dom.js";

const circle = (r) => `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

export const SHAPES = {
  cosine: "M0-5.8 5.6 4.2H-5.6z",
  euclidean: "M-4.3-4.3h8.6v8.6h-8.6z",
  both: "M0-5.6 5.6 0 0 5.6-5.6 0z",
  elsewhere: "M-3.4-3.4 3.4 3.4M-3.4 3.4 3.4-3.4",
  term: circle(4.5),
  query: circle(6),
  nearby: circle(2.8),
  others: circle(2),
  beyond: "M-3-4.5 3 0-3 4.5", // Points to the right.
};

export const icon = (kind, label = null) =>
  svg(
    "svg",
    {
      class: `icon ${kind}`,
      viewBox: "-7 -7 14 14",
      role: "img",
      "aria-label": label,
      "aria-hidden": !label,
    },
    svg("path", { class: "marker", d: SHAPES[kind] }),
  );

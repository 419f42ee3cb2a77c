// The study's curves: a panel for each measure and method, with the width on a logarithmic axis.

import { fill, html, rem, svg } from "./dom.js";
import { METRICS, METRIC_TITLES, number } from "./format.js";
import { SHAPES, icon } from "./markers.js";
import { MEASURES, SERIES_TITLES, captionOf, differenceOf, seriesOf } from "./measures.js";

export class Curves {
  #root;
  #measures;
  #panels = [];

  /** `measures` names the rows of panels. */
  constructor(root, measures) {
    this.#root = root;
    this.#measures = measures;
    new ResizeObserver(() => requestAnimationFrame(() => this.#draw())).observe(root);
  }

  /** `methods` has the `name` and `title` of each panel, in order. */
  show(study, methods) {
    const widths = study.rows.map((row) => row.dims);
    this.#panels = [];
    const figures = this.#measures.map((name) => {
      const measure = MEASURES[name];
      const lowest = Math.min(
        0,
        ...study.rows.flatMap((row) => seriesOf(row[name]).map(([, value]) => value)),
      );
      const panels = methods.map(({ name: method, title }) => ({
        element: svg("svg", {
          role: "img",
          "aria-label": `${measure.title}, ${title}. The table has its numbers.`,
        }),
        rows: study.rows.filter((row) => row.method === method),
        title,
        name,
        domain: {
          narrowest: Math.min(...widths),
          widest: Math.max(...widths),
          lowest: lowest < -0.05 ? lowest : 0,
        },
      }));
      this.#panels.push(...panels);
      return html(
        "figure",
        {},
        captionOf(measure, study),
        html(
          "div",
          {},
          panels.map(({ element }) => element),
        ),
      );
    });
    fill(this.#root, figures, key(this.#measures));
    this.#draw();
  }

  #draw() {
    for (const panel of this.#panels) {
      const { left, width } = panel.element.getBoundingClientRect();
      // Side by side, the panels share the first one's scale. Stacked, each has its own.
      const hasScale = left === panel.element.parentElement.getBoundingClientRect().left;
      if (width) drawPanel(panel, hasScale, rem());
    }
  }
}

function key(measures) {
  return html(
    "ul",
    {},
    METRICS.map((metric) => html("li", {}, icon(metric), SERIES_TITLES[metric])),
    measures.includes("pair_correlation") &&
      html("li", {}, html("span", { class: "baseline" }), SERIES_TITLES.lengths_alone),
    html("li", {}, icon("others"), "neither wins"),
    html("li", { class: "faint" }, "Bands are 95% intervals."),
  );
}

function drawPanel({ element, rows, title, name, domain }, hasScale, unit) {
  const [left, right, top, bottom] = [
    (hasScale ? 2.6 : 0.4) * unit,
    element.clientWidth - 1.1 * unit,
    3 * unit,
    element.clientHeight - 2.4 * unit,
  ];
  const span = Math.log(domain.widest / domain.narrowest);
  const x = (dims) =>
    left + 0.4 * unit + (right - left - 0.4 * unit) * (span ? Math.log(dims / domain.narrowest) / span : 0.5);
  const y = (value) => bottom - ((bottom - top) * (value - domain.lowest)) / (1 - domain.lowest);
  const points = (valueOf, some = rows) =>
    some.map((row) => `${x(row.dims)},${y(valueOf(row[name]))}`).join(" ");
  const marker = (kind, atX, atY, size) =>
    svg("path", {
      class: `marker ${kind}`,
      d: SHAPES[kind],
      transform: `translate(${atX} ${atY}) scale(${(size * unit) / 14})`,
    });

  const grid = [-1, -0.5, 0, 0.5, 1]
    .filter((value) => value >= domain.lowest)
    .map((value) => [
      svg("path", { class: "rule", d: `M${left} ${y(value)}H${right + 0.4 * unit}` }),
      hasScale &&
        svg(
          "text",
          { class: "tick end", x: left - 0.3 * unit, y: y(value) },
          name === "neighbors_kept" ? `${100 * value}%` : number(value, 1),
        ),
    ]);
  let free = Infinity; // From the right, so that the widest always has its number.
  const ticks = rows.toReversed().map(({ dims }) => {
    const half = 0.27 * unit * String(dims).length;
    if (x(dims) + half > free) return null;
    free = x(dims) - half - 0.15 * unit;
    return svg("text", { class: "tick", x: x(dims), y: bottom + 0.8 * unit }, String(dims));
  });
  const curves = METRICS.toReversed().map((metric) => {
    const edge = (side) => (contest) => contest[metric] + side * contest[`${metric}_margin`];
    return svg(
      "g",
      { class: metric },
      svg("polygon", { class: "band", points: `${points(edge(1))} ${points(edge(-1), rows.toReversed())}` }),
      svg("polyline", { points: points((contest) => contest[metric]) }),
      rows.map((row) => marker(metric, x(row.dims), y(row[name][metric]), 0.62)),
    );
  });
  const columns = rows.map((row, index) => {
    const [from, to] = [-1, 1].map((side) => {
      const next = rows[index + side];
      return next ? (x(row.dims) + x(next.dims)) / 2 : x(row.dims) + side * 0.6 * unit;
    });
    const winner = { angles: "cosine", distances: "euclidean" }[row[name].winner];
    const level = top - 0.85 * unit;
    return svg(
      "g",
      { class: "column" },
      svg("title", {}, describe(row, name)),
      svg("rect", { x: from, y: level - 0.5 * unit, width: to - from, height: bottom - level + 0.5 * unit }),
      winner
        ? marker(winner, x(row.dims), level, 0.7)
        : svg("circle", { cx: x(row.dims), cy: level, r: 0.11 * unit }),
    );
  });
  fill(
    element,
    svg("text", { class: "name", x: (left + right) / 2, y: 0.9 * unit }, title),
    hasScale && svg("text", { class: "tick end", x: left - 0.3 * unit, y: top - 0.85 * unit }, "wins"),
    svg("text", { class: "tick", x: (left + right) / 2, y: bottom + 1.8 * unit }, "dimensions"),
    grid,
    ticks,
    name === "pair_correlation" &&
      svg("path", { class: "baseline", d: `M${points((contest) => contest.lengths_alone)}` }),
    curves,
    columns,
  );
}

function describe(row, name) {
  const contest = row[name];
  const text = (value) => MEASURES[name].text(value, 1);
  return [
    `${row.dims} dimensions`,
    ...METRICS.map((metric) => `${METRIC_TITLES[metric]}: ${text(contest[metric])}`),
    `Winner: ${contest.winner}`,
    differenceOf(contest, MEASURES[name]),
  ].join("\n");
}

// What a study found: the short verdict first, and the full account on request.

import { bars } from "./bars.js";
import { blocks } from "./blocks.js";
import { Curves } from "./curves.js";
import { $, $$, fill, html } from "./dom.js";
import { MEASURES } from "./measures.js";

export class Findings {
  #state;
  #mainCurves = new Curves($("#curves"), ["neighbors_kept"]);
  #allCurves = new Curves($("#all-curves"), Object.keys(MEASURES));

  constructor(state) {
    this.#state = state;
  }

  show(result) {
    const { study, panels } = result;
    const [headline, ...paragraphs] = result.verdict;
    fill(
      $("#verdict"),
      html("h2", {}, headline),
      paragraphs.map((text) => html("p", {}, text)),
    );
    if (study.against) {
      fill($("#curves"), bars(study, "neighbors_kept"));
      fill($("#all-curves"), bars(study, "pair_correlation"));
    } else {
      const methods = panels.filter((panel) => !panel.is_control);
      this.#mainCurves.show(study, methods);
      this.#allCurves.show(study, panels);
    }
    fill($("#summary"), html("h2", {}, "In numbers"), blocks(result.summary));
    fill($("#account"), blocks(result.prose));
    fill($("#report"), html("h2", {}, "Every number"), blocks(result.tables));
    this.#showExamples(result);
  }

  #showExamples({ example_blocks, example_queries, example_settings }) {
    fill($("#examples"), blocks(example_blocks));
    $$("#examples td:first-child").forEach((cell, index) => {
      const changes = { ...example_settings, view: "neighbors", query: example_queries[index] };
      const link = html("a", { title: cell.textContent }, html("bdi", {}, cell.textContent));
      fill(cell, this.#state.link(link, changes));
    });
  }
}

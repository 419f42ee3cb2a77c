// The second view: starts the study, follows its progress, and shows what it found.

import { bars } from "./bars.js";
import { Curves } from "./curves.js";
import { $, $$, build, fill, html } from "./dom.js";
import { showExport } from "./export.js";
import { counted, listing } from "./format.js";
import { Job, showProgress } from "./job.js";
import { showError, showNotices } from "./messages.js";

// A study runs every method and width, and samples its words.
export const settings = ["k", "seed"];

export function setUp(state, model) {
  const curves = new Curves($("#curves"));
  const button = $("#study-button");
  const job = new Job("study", (status) => {
    if (state.view === "study") show(status);
  });

  function show(status) {
    const isSame = (name) => Number(status.settings?.[name]) === Number(state.settings[name]);
    const isOurs = settings.every(isSame);
    const isRunning = status.state === "running";
    const isDone = isOurs && status.state === "done";
    const hadFocus = document.activeElement === button;
    showError(status instanceof Error || isOurs ? status.message : null);
    showNotices(isOurs ? status.notices : []);

    $("#study-question").textContent = question(isRunning ? status.settings.k : state.settings.k, model);
    showProgress($("#study-progress"), isRunning ? status : null);
    button.textContent = isRunning ? "Cancel" : "Run the study";
    button.classList.toggle("primary", !isRunning);
    button.onclick = () => (isRunning ? job.cancel() : job.start(state.settings));

    $("#study-start").hidden = isDone;
    $("#study-result").hidden = !isDone;
    showExport(
      isDone ? { path: "study", settings: status.settings, command: status.command, name: ["study"] } : null,
    );
    if (isDone) showResult(status);
    if (isDone && hadFocus) $("#verdict").focus({ preventScroll: true });
  }

  function showResult({ study, verdict, panels, tables, example_blocks, example_queries, example_settings }) {
    const [headline, ...paragraphs] = verdict;
    fill(
      $("#verdict"),
      html("h2", {}, headline),
      paragraphs.map((text) => html("p", {}, text)),
    );
    if (study.against) fill($("#curves"), bars(study));
    else curves.show(study, panels);
    fill($("#report"), html("h2", {}, "Every number"), blocks(tables));
    fill($("#examples"), blocks(example_blocks));
    $$("#examples td:first-child").forEach((cell, index) => {
      const changes = { ...example_settings, view: "neighbors", query: example_queries[index] };
      fill(cell, state.link(html("a", {}, html("bdi", {}, cell.textContent)), changes));
    });
  }

  state.watch(() => {
    if (state.view === "study") job.poll();
  });
}

/** A table gets a box, in which it scrolls where the window is narrow. */
const blocks = (nodes) =>
  nodes.map(build).map((block) => (block.matches("table") ? html("div", { class: "table" }, block) : block));

function question(k, { against, words, studied_methods }) {
  const reductions = `after a reduction (${listing(studied_methods)}), over a ladder of widths`;
  const after = against ? `in ${against}` : reductions;
  return (
    `One word is an anecdote. The study samples words, finds each one's ${k} nearest among all ` +
    `${counted(words, "word")}, and counts how many stay nearest ${after}: by cosine, and by Euclidean distance.`
  );
}

// The second view: starts the study, follows its progress, and shows what it found.

import { ask, oneAtATime } from "./api.js";
import { bars } from "./bars.js";
import { blocks } from "./blocks.js";
import { Curves } from "./curves.js";
import { $, $$, fill, html } from "./dom.js";
import { counted } from "./format.js";
import { showError, showNotices } from "./messages.js";
import { offer } from "./export.js";

export const STUDY_SETTINGS = ["k", "seed"];
const POLL_TIME = 250; // Milliseconds.

export function setUpStudy(state, model) {
  const curves = new Curves($("#curves"));
  const button = $("#study-button");
  let order = null; // "POST" to start or "DELETE" to cancel, which a poll must not displace.
  let timer;

  const refresh = oneAtATime(async (_, newer) => {
    clearTimeout(timer);
    const method = order ?? "GET";
    order = null;
    const status = await ask("study", method === "POST" ? state.settings : {}, method).catch(
      (error) => error,
    );
    if (state.view !== "study" || (newer() && !(status instanceof Error))) return;
    show(status);
    if (status.state === "running") timer = setTimeout(() => refresh(true), POLL_TIME);
  });

  function show(status) {
    const isOurs = STUDY_SETTINGS.every((name) => status.settings?.[name] === Number(state.settings[name]));
    const isRunning = status.state === "running";
    const isDone = isOurs && status.state === "done";
    const hadFocus = document.activeElement === button;
    showError(status instanceof Error || isOurs ? status.message : null);
    showNotices(isOurs ? status.notices : []);

    $("#study-question").textContent = question(isRunning ? status.settings.k : state.settings.k, model);
    $("#study-progress").hidden = !isRunning;
    if (isRunning) {
      $("progress").value = status.fraction;
      $("#study-step").textContent = `${status.step}: ${Math.min(99, Math.floor(100 * status.fraction))}%`;
    }
    button.textContent = isRunning ? "Cancel" : "Run the study";
    button.classList.toggle("primary", !isRunning);
    button.onclick = () => {
      order = isRunning ? "DELETE" : "POST";
      refresh(true);
    };

    $("#study-start").hidden = isDone;
    $("#study-result").hidden = !isDone;
    offer(
      isDone ? { path: "study", settings: status.settings, command: status.command, name: ["study"] } : null,
    );
    if (isDone) showResult(status);
    if (isDone && hadFocus) $("#verdict").focus({ preventScroll: true });
  }

  function showResult({ study, verdict, tables, examples, example_blocks, settings }) {
    const [headline, ...paragraphs] = verdict;
    fill(
      $("#verdict"),
      html("h2", {}, headline),
      paragraphs.map((text) => html("p", {}, text)),
    );
    if (study.against) fill($("#curves"), bars(study));
    else curves.show(study);
    fill($("#report"), html("h2", {}, "Every number"), blocks(tables));
    fill($("#examples"), blocks(example_blocks));
    $$("#examples td:first-child").forEach((cell, index) => {
      const changes = { ...asText(settings), view: "neighbors", query: examples.examples[index].word };
      fill(cell, state.link(html("a", {}, html("bdi", {}, cell.textContent)), changes));
    });
  }

  state.watch(() => state.view === "study" && refresh(true));
}

const asText = (settings) =>
  Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, String(value)]));

function question(k, { against, words }) {
  const after = against ? `in ${against}` : "after svd, pca and random projection, over a ladder of widths";
  return (
    `One word is an anecdote. The study samples words, finds each one's ${k} nearest among all ` +
    `${counted(words, "word")}, and counts how many stay nearest ${after}: by cosine, and by Euclidean distance.`
  );
}

// The Study view: starts a study, follows its progress, and chooses which of the finished ones to show.

import { ask, oneAtATime } from "./api.js";
import { $, fill, html } from "./dom.js";
import { showExport } from "./export.js";
import { Findings } from "./findings.js";
import { counted, listing } from "./format.js";
import { Job, showProgress } from "./job.js";
import { showError, showNotices } from "./messages.js";

// A study runs every method and width, and samples its words.
export const settings = ["k", "seed"];

const isSame = (one, other) => settings.every((name) => Number(one[name]) === Number(other[name]));
const titleOf = ({ k, seed }) => `${counted(Number(k), "neighbour")}, seed ${seed}`;

export function setUp(state, model) {
  const findings = new Findings(state);
  const button = $("#study-button");
  let finished = []; // The `k`, `seed` and `number` of each study that the server keeps.
  let shown = null; // One of those, with its `result`.
  let awaited = null; // The settings of the study that was last seen running.

  const update = oneAtATime(async (status) => {
    if (!(status instanceof Error)) {
      finished = status.finished;
      awaited = status.state === "running" ? status.settings : null;
    }
    const latest = finished.toSorted((one, other) => one.number - other.number).at(-1);
    const wanted = finished.find((one) => isSame(one, state.settings)) ?? latest;
    let outcome = status;
    if (wanted && wanted.number !== shown?.number) await load(wanted).catch((error) => (outcome = error));
    if (state.view === "study") show(outcome);
  });
  const job = new Job("study", update);
  if (model.against) $("#study-start h2").textContent = "How alike are the two models?";

  async function load({ k, seed, number }) {
    const result = await ask("study/result", { k, seed });
    const isFirst = shown === null;
    shown = { k, seed, number, result };
    $("#study-result").hidden = false;
    findings.show(result);
    if (isFirst && document.activeElement === button) $("#verdict").focus({ preventScroll: true });
  }

  /** `status` is that of the latest job, or an Error. */
  function show(status) {
    const running = status.state === "running" ? status : null;
    showError(problemIn(status));
    showNotices([...(running?.notices ?? []), ...(shown?.result.notices ?? [])]);

    const isAnswered = shown !== null && isSame(shown, state.settings);
    $("#study-question").textContent = question((running?.settings ?? state.settings).k, model);
    showFinished();
    showNote(running, isAnswered);
    showProgress($("#study-progress"), running);
    if (running) button.textContent = "Cancel";
    else button.textContent = isAnswered ? "Run it again" : "Run the study";
    button.classList.toggle("primary", !running && !isAnswered);
    button.onclick = () => (running ? job.cancel() : job.start(state.settings));

    if (shown) {
      const { k, seed, result } = shown;
      showExport({ path: "study", settings: { k, seed }, command: result.command, name: ["study"] });
    }
  }

  function problemIn(status) {
    const unfinished = status.state === "failed" ? status.settings : awaited;
    if (!status.message || !unfinished) return status.message;
    return `The study (${titleOf(unfinished)}) did not finish. ${status.message}`;
  }

  function showFinished() {
    const list = $("#study-finished");
    const titles = finished.map(titleOf);
    // Polls come often, and must not take a link from under the pointer or the focus.
    if (list.textContent !== titles.join("")) {
      fill(
        list,
        titles.map((title) => html("li", {}, html("a", {}, title))),
      );
    }
    finished.forEach(({ k, seed, number }, index) => {
      const link = state.link(list.children[index].firstChild, { k, seed });
      link.setAttribute("aria-current", number === shown?.number);
    });
  }

  function showNote(running, isAnswered) {
    let note = "";
    if (running) note = `Running: ${titleOf(running.settings)}.`;
    else if (shown && !isAnswered) note = `Below: ${titleOf(shown)}. The new settings have no study yet.`;
    if ($("#study-note").textContent !== note) $("#study-note").textContent = note;
  }

  state.watch(() => {
    if (state.view === "study") job.poll();
  });
}

function question(k, { against, words, studied_methods }) {
  const reductions = `after a reduction (${listing(studied_methods)}), over a ladder of widths`;
  const after = against ? `in ${against}` : reductions;
  return (
    `One word is an anecdote. The study samples words, finds each one's ${k} nearest among all ` +
    `${counted(words, "word")}, and counts how many stay nearest ${after}: by cosine, and by Euclidean distance.`
  );
}

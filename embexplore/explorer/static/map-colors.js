// Keeps the dots' colours in step with the settings. They fill in as the server measures the words.

import { $, $$, fill, html, set } from "./dom.js";
import { count } from "./format.js";
import { Job } from "./job.js";
import { MODES, countsOf, dotColors, meanText, showLegend } from "./map-modes.js";
import { watchTheme } from "./map-palette.js";
import { differences } from "./state.js";

export const FIRST_MODE = "cosine";

/** `onFitted` is called when a slow fit that the colours waited for is ready. */
export function setUpColors(state, words, picture, onFitted) {
  let asked = null; // The settings but for the query, while this view is on show.
  let understood = null; // The same, as the server writes them: an address may have "050" for 50.
  let status = { state: "idle" };
  let measured = null; // What the colours show. They stay until the next settings have some to show.

  const mode = () => MODES[Object.hasOwn(MODES, state.keys.color) ? state.keys.color : FIRST_MODE];
  const isUpToDate = () => measured !== null && !differences(asked, measured.asked).length;

  const job = new Job("map/colors", (latest) => {
    if (!asked) return;
    if (status.unfitted && !latest.unfitted) onFitted();
    understood ??= latest.settings;
    // Another window may have asked for other colours, which ends ours.
    const isForeign = latest.settings && differences(understood, latest.settings).length > 0;
    status = isForeign ? { state: "idle" } : latest;
    const isComing = status.state === "running" && !status.unfitted;
    if (status.counts) take(status);
    else if (!isComing && !isUpToDate()) take(null);
    showStatus();
  });

  function start() {
    understood = null;
    status = { state: "running", fraction: 0 };
    showStatus();
    job.start(asked);
  }

  function take(latest) {
    const isSame = latest ? isUpToDate() && measured.encoded === latest.counts : measured === null;
    if (isSame) return;
    measured = latest ? { ...latest, asked, encoded: latest.counts, counts: countsOf(latest) } : null;
    paint();
  }

  function paint() {
    for (const button of $$("#map-modes button"))
      set(button, { "aria-pressed": MODES[button.value] === mode() });
    picture.setColors(dotColors(mode(), measured, words.count));
    showLegend(mode(), measured);
    $("#map-caveat").textContent = measured?.caveat ?? "";
    $("#map-caveat").hidden = !measured?.caveat;
  }

  function showStatus() {
    const [text, bar, button] = $("#map-coloring").children;
    const isBusy = status.state === "running" && !status.unfitted;
    set($("#map-colors"), { "aria-busy": isBusy });
    set(bar, { value: status.fraction, hidden: isBusy ? null : "" });
    button.hidden = !isBusy && status.state !== "idle";
    button.textContent = isBusy ? "Cancel" : "Continue";
    button.onclick = () => (isBusy ? job.cancel() : start());
    text.classList.toggle("failure", Boolean(status.message));
    fill(text, statusText());
  }

  function statusText() {
    if (status.message) return status.message;
    if (status.unfitted) {
      const link = state.link(html("a", {}, "Neighbours view"), { view: "neighbors" });
      return [`${status.unfitted} is not fitted yet: fit it in the `, link, "."];
    }
    if (status.state === "running") return "Colouring";
    if (status.state === "done") return meanText(mode(), measured);
    return `Stopped after ${count(measured?.counts.length ?? 0)} words.`;
  }

  fill(
    $("#map-modes"),
    Object.entries(MODES).map(([color, { button }]) => {
      const element = html("button", { type: "button", value: color }, button);
      element.onclick = () => state.go({ color });
      return element;
    }),
  );
  watchTheme(paint);
  let painted;
  state.watchAddress(() => {
    if (painted === mode()) return;
    painted = mode();
    paint();
    showStatus();
  });

  // Out of sight, the work stops, and leaves the cores to the other views. It goes on from there on return.
  state.watch(() => {
    const { query: _, ...settings } = state.settings;
    if (state.view !== "map") {
      if (asked) job.cancel();
      asked = null;
    } else if (!asked || differences(asked, settings).length) {
      asked = settings;
      start();
    }
  });
}

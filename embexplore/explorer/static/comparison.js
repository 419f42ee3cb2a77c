// The first view: asks for the comparison that the settings describe, and shows it.

import { AnswerView } from "./answer.js";
import { ask, oneAtATime } from "./api.js";
import { NO_METHOD, showFittedWidths, showSizes } from "./controls.js";
import { $, set } from "./dom.js";
import { showExport } from "./export.js";
import { FitOffer } from "./fit.js";
import { showError, showNotices } from "./messages.js";
import { differences } from "./state.js";

const PATIENCE = 700; // Milliseconds. Then lists that wait for their successors fade.

export function setUp(state, model) {
  const root = $("#answer");
  const view = new AnswerView(state, model);
  const fitOffer = new FitOffer(state, refresh);

  const request = oneAtATime(async (settings, newer) => {
    const fading = setTimeout(() => root.classList.add("outdated"), PATIENCE);
    const answer = await ask("compare", settings).catch((error) => error);
    clearTimeout(fading);
    const next = newer();
    const failed = answer instanceof Error;
    // The widths that a slider passes are worth seeing. Any other outdated answer is not.
    const isOutdated = next && (failed || differences(settings, next).some((name) => name !== "dims"));
    if (!next) set($("#neighbors"), { "aria-busy": false });
    if (isOutdated || state.view !== "neighbors") return;

    showError(failed ? answer.message : null);
    showNotices(failed ? [] : [...fitOffer.noticesOf(answer.fit), ...answer.notices]);
    showFittedWidths(answer.fit?.fitted_widths, state, model);
    showSizes(answer.sizes, state);
    root.classList.toggle("outdated", failed);
    if (failed) showExport(null);
    else show(answer, settings);
  });

  function show(answer, settings) {
    const isFitted = "reduced" in answer.planes;
    const name = fileName(answer.comparison.query, settings, answer.sizes);
    showExport({ path: isFitted ? "compare" : null, settings, command: answer.command, name });
    fitOffer.show(isFitted ? null : { ...answer.fit, settings });
    view.show(answer);
  }

  function refresh() {
    if (state.view !== "neighbors") return;
    set($("#neighbors"), { "aria-busy": true });
    request(state.settings);
  }
  state.watch(refresh);
}

/** The parts of a download's name. */
function fileName(query, { method, dims, dtype }, sizes) {
  const reduction = method === NO_METHOD ? [] : [method, dims];
  const storage = sizes ? [dtype, sizes.allowed.length > 1 ? sizes.reduced : null] : [];
  return [query, ...reduction, ...storage];
}

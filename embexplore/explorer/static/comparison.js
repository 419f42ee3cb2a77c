// The first view: asks for the comparison that the settings describe, and shows it.

import { AnswerView } from "./answer.js";
import { ask, oneAtATime } from "./api.js";
import { NO_METHOD, showFittedWidths, showSizes } from "./controls.js";
import { $, set } from "./dom.js";
import { showExport } from "./export.js";
import { FitOffer } from "./fit.js";
import { showError, showNotices } from "./messages.js";
import { differences } from "./state.js";

export { addressKeys } from "./answer.js";

const PATIENCE = 700; // Milliseconds. Then lists that wait only for another width fade too.

/** The widths that a slider passes are worth seeing. An answer to any other settings is not. */
const differBeyondWidth = (a, b) => differences(a, b).some((name) => name !== "dims");

export function setUp(state, model) {
  const root = $("#answer");
  const view = new AnswerView(state, model);
  const fitOffer = new FitOffer(state, refresh);
  let shown = null; // The answer on show, and its settings.

  const request = oneAtATime(async (settings, newer) => {
    const fading = setTimeout(() => root.classList.add("outdated"), PATIENCE);
    const answer = await ask("compare", settings).catch((error) => error);
    clearTimeout(fading);
    const next = newer();
    const failed = answer instanceof Error;
    const isOutdated = next && (failed || differBeyondWidth(settings, next));
    if (!next) set($("#neighbors"), { "aria-busy": false });
    if (isOutdated || state.view !== "neighbors") return;

    showError(failed ? answer.message : null);
    showNotices(failed ? [] : [...fitOffer.noticesOf(answer.fit), ...answer.notices]);
    showFittedWidths(answer.fit?.fitted_widths, state, model);
    showSizes(answer.sizes, state);
    root.classList.toggle("outdated", failed);
    shown = failed ? null : { answer, settings };
    offerDownloads();
    if (failed) return;
    fitOffer.show(isFitted(answer) ? null : { ...answer.fit, settings });
    view.show(answer);
  });

  /** The figure that downloads is the kind of picture on show. */
  function offerDownloads() {
    if (state.view !== "neighbors") return;
    if (!shown) return showExport(null);
    const { answer, settings } = shown;
    showExport({
      path: isFitted(answer) ? "compare" : null,
      settings: { ...settings, picture: state.keys.picture },
      command: answer.command,
      name: fileName(answer.comparison.query, settings, answer.sizes),
    });
  }

  function refresh() {
    if (state.view !== "neighbors") {
      shown = null;
      return;
    }
    set($("#neighbors"), { "aria-busy": true });
    if (!shown || differBeyondWidth(shown.settings, state.settings)) root.classList.add("outdated");
    request(state.settings);
  }
  state.watch(refresh);
  state.watchAddress(offerDownloads);
}

const isFitted = (answer) => "reduced" in answer.planes;

/** The parts of a download's name. */
function fileName(query, { method, dims, dtype }, sizes) {
  const reduction = method === NO_METHOD ? [] : [method, dims];
  const storage = sizes ? [dtype, sizes.allowed.length > 1 ? sizes.reduced : null] : [];
  return [query, ...reduction, ...storage];
}

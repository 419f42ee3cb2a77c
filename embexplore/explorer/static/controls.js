// The slider and the other settings. The server says which methods and codecs there are, and what each needs.

import { $, $$, fill, html } from "./dom.js";

export const NO_METHOD = "none";
const AUTO = "auto"; // As the bytes a word: the codec's own choice for the width.
const SETTINGS = ["dims", "method", "metric", "seed", "rescale", "dtype", "bytes", "k"];

/** `views` has each view's module, by name. */
export function setUpControls(state, model, views) {
  $("#slider").max = $("#dims").max = model.dims;
  $("#k").max = model.most_neighbors;
  const option = ({ name }) => html("option", { value: name }, name);
  fill($("#method"), model.methods.map(option), html("option", { value: NO_METHOD }, "no reduction"));
  fill($("#dtype"), model.codecs.map(option));

  const inputs = [["dims", $("#slider")], ...SETTINGS.map((name) => [name, $(`#${name}`)])];
  for (const [name, input] of inputs) {
    input.onchange = () => {
      if (name === "bytes") state.preview({ bytes: input.value || AUTO });
      else if (name === "dtype") state.preview({ dtype: input.value, bytes: AUTO });
      else if (input.value === "") return show();
      else state.preview({ [name]: input.value });
      state.settle();
    };
  }
  $("#slider").oninput = () => state.preview({ dims: $("#slider").value });

  function show() {
    const { settings, view } = state;
    const reduces = settings.method !== NO_METHOD;
    for (const [name, input] of inputs) {
      if (name === "dims" && !reduces) input.value = model.dims;
      else if (settings[name] !== AUTO) input.value = settings[name] ?? "";
    }
    // These stay in sight, so that the row of controls holds still.
    for (const input of $$("#slider, #dims, #rescale")) input.disabled = !reduces;
    const shown = views[view].settings ?? settingsInUse(settings, model);
    for (const control of $$("[data-setting]")) control.hidden = !shown.includes(control.dataset.setting);
    $("#slider").style.setProperty("--share", shareOf($("#slider").value, model));
  }
  state.watch(show);
  $("#controls").hidden = false;
}

function settingsInUse(settings, { methods, codecs }) {
  const method = methods.find(({ name }) => name === settings.method);
  const codec = codecs.find(({ name }) => name === settings.dtype);
  const unused = {
    seed: !method?.uses_seed,
    metric: !method?.fits_neighbors,
    bytes: !codec?.has_several_sizes,
  };
  return Object.keys(settings).filter((name) => !unused[name]);
}

/** How far along the slider a width lies, from 0 to 1. */
const shareOf = (width, model) => (width - 1) / Math.max(1, model.dims - 1);

/** Marks the fitted `widths` on the slider, which snaps to them. Quick settings give none. */
export function showFittedWidths(widths, state, model) {
  const mark = (width) => {
    const element = html("span");
    element.style.setProperty("--share", shareOf(width, model));
    return element;
  };
  const link = (width) => {
    const dims = String(width);
    return state.link(html("a", { "aria-current": dims === state.settings.dims }, dims), { dims });
  };
  const focused = $("#fitted-links :focus")?.textContent;
  fill($("#fitted-marks"), widths?.map(mark));
  fill(
    $("#fitted-widths"),
    widths?.map((value) => html("option", { value })),
  );
  if (!widths) fill($("#fitted-links"));
  else if (widths.length) fill($("#fitted-links"), "fitted:", widths.map(link));
  else fill($("#fitted-links"), "(none fitted yet)");
  $$("#fitted-links a")
    .find((anchor) => anchor.textContent === focused)
    ?.focus();
}

/** Shows the size that the codec chose, if the choice was left to it, and makes the arrows step through its own. */
export function showSizes(sizes, state) {
  const input = $("#bytes");
  if (state.settings.bytes === AUTO) input.value = sizes?.reduced ?? "";
  if (!sizes) return;
  const [least, next = least + 1] = sizes.allowed;
  Object.assign(input, { min: least, max: sizes.allowed.at(-1), step: next - least });
}

// The slider and the other settings.

import { $, $$, fill, html } from "./dom.js";
import { STUDY_SETTINGS } from "./study.js";

export function setUpControls(state, model) {
  $("#slider").max = $("#dims").max = model.dims;
  $("#k").max = model.most_neighbors;
  fill(
    $("#method"),
    model.methods.map((method) => html("option", {}, method)),
  );

  const inputs = [
    ["dims", $("#slider")],
    ...["dims", "k", "seed", "method", "rescale"].map((id) => [id, $(`#${id}`)]),
  ];
  for (const [name, input] of inputs) {
    input.onchange = () => {
      if (input.value === "") return show();
      state.preview({ [name]: input.value });
      state.settle();
    };
  }
  $("#slider").oninput = () => state.preview({ dims: $("#slider").value });

  function show() {
    const { settings, view } = state;
    for (const [name, input] of inputs) input.value = settings[name] ?? "";
    // A study runs every method and width, and samples its words.
    const matters = (name) =>
      view === "study" ? STUDY_SETTINGS.includes(name) : name !== "seed" || settings.method === "random";
    for (const control of $$("[data-setting]")) {
      control.hidden = !(control.dataset.setting in settings && matters(control.dataset.setting));
    }
    $("#slider").style.setProperty("--share", ($("#slider").value - 1) / Math.max(1, model.dims - 1));
  }
  state.watch(show);
  $("#controls").hidden = false;
}

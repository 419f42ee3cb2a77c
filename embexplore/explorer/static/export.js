// The footer: the command that gives the result on show, and its downloads.

import { send } from "./api.js";
import { $, $$, fill, html, set } from "./dom.js";
import { addNotices } from "./messages.js";

const LONGEST_PART = 40; // Characters of a file's name.
let current = null;

/**
 * `result` is null, or has the `command`, the `path` and `settings` to ask for, and the file `name`'s parts.
 * Without a path there is nothing to download yet.
 */
export function showExport(result) {
  if (result?.command !== current?.command) showFailure(null);
  current = result;
  $("#export").hidden = !result;
  for (const button of $$("#export button[value]")) button.disabled = !result?.path;
  $("#share").hidden = result?.path !== "compare";
  // Lines break between arguments, and not at their dashes.
  const pieces = result?.command.split(/( )/) ?? [];
  fill(
    $("#command"),
    pieces.map((piece) => (piece.startsWith("-") ? html("bdi", { dir: "ltr" }, piece) : piece)),
  );
}

export function setUpExport() {
  for (const button of $$("#export button[value]")) button.onclick = () => download(button, current);
  $("#copy").onclick = copy;
}

async function download(button, { path, settings, name }) {
  if (button.hasAttribute("aria-busy")) return;
  set(button, { "aria-busy": true });
  showFailure(null);
  try {
    const response = await send(`${path}.${button.value}`, settings);
    const href = URL.createObjectURL(await response.blob());
    html("a", { href, download: `${fileName(name, settings)}.${button.value}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    addNotices(JSON.parse(response.headers.get("Embexplore-Notices")));
  } catch (error) {
    showFailure(`The ${button.value.toUpperCase()} file was not downloaded. ${error.message}`);
  } finally {
    set(button, { "aria-busy": null });
  }
}

/** Each part is cut by itself, so that a long query leaves room for the settings. */
function fileName(parts, { k, seed }) {
  const plain = (part) => String(part ?? "").match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "";
  const cut = (text) => [...text].slice(0, LONGEST_PART).join("");
  return [...parts.map(plain).map(cut).filter(Boolean), `k${k}`, `seed${seed}`].join("-");
}

/** It stands in the footer, beside the button that failed: the top of the page may be out of sight. */
function showFailure(text) {
  fill($("#export-failure"), text ? html("p", { class: "message error" }, text) : null);
  if (text) $("#export").scrollIntoView({ block: "nearest" });
}

async function copy() {
  showFailure(null);
  try {
    await navigator.clipboard.writeText(current.command);
    $("#copy").textContent = "Copied";
    setTimeout(() => ($("#copy").textContent = "Copy"), 1500);
  } catch {
    getSelection().selectAllChildren($("#command"));
    showFailure("The browser refused the clipboard. The command is selected: copy it from there.");
  }
}

// The footer: the command that gives the result on show, and its downloads.

import { send } from "./api.js";
import { $, $$, fill, html, set } from "./dom.js";
import { addNotices, showError } from "./messages.js";

const LONGEST_NAME = 60;
let current = null;

/**
 * `result` is null, or has the `command`, the `path` and `settings` to ask for, and the file `name`'s parts.
 * Without a path there is nothing to download yet.
 */
export function showExport(result) {
  current = result;
  $("#export").hidden = !result;
  for (const button of $$("#export button[value]")) button.disabled = !result?.path;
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
  try {
    const response = await send(`${path}.${button.value}`, settings);
    const href = URL.createObjectURL(await response.blob());
    const parts = name.join(" ").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [path];
    html("a", { href, download: `${parts.join("-").slice(0, LONGEST_NAME)}.${button.value}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    addNotices(JSON.parse(response.headers.get("Embexplore-Notices")));
  } catch (error) {
    showError(error.message);
  } finally {
    set(button, { "aria-busy": null });
  }
}

async function copy() {
  try {
    await navigator.clipboard.writeText(current.command);
    $("#copy").textContent = "Copied";
    setTimeout(() => ($("#copy").textContent = "Copy"), 1500);
  } catch {
    getSelection().selectAllChildren($("#command"));
    showError("The browser refused the clipboard. The command is selected: copy it from there.");
  }
}

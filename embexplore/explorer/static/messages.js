// The error and the notices, under the controls.

import { $, fill, html } from "./dom.js";

const dismissed = new Set();
let lasting = [];
let current = [];

export function showError(text) {
  if ($("#error").textContent === (text ?? "")) return;
  fill($("#error"), text ? html("p", { class: "message" }, text) : null);
}

/** What was noticed on loading stays, beside each answer's notices, until it is dismissed. */
export function keepNotices(texts) {
  lasting = texts;
}

export const addNotices = (texts) => showNotices([...current, ...texts]);

export function showNotices(texts) {
  current = texts;
  const wanted = [...new Set([...lasting.filter((text) => !dismissed.has(text)), ...texts])];
  const present = [...$("#notices").children].map((element) => element.firstChild.textContent);
  if (wanted.join("\n") !== present.join("\n")) fill($("#notices"), wanted.map(notice));
}

function notice(text) {
  const button = html("button", { type: "button", "aria-label": "Dismiss this note" }, "×");
  const element = html("p", { class: "message" }, html("span", {}, text), button);
  button.onclick = () => {
    dismissed.add(text);
    element.remove();
  };
  return element;
}

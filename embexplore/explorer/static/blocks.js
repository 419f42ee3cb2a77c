// Paragraphs and tables that the server laid out.

import { build, html } from "./dom.js";

const resizes = new ResizeObserver((entries) =>
  requestAnimationFrame(() => {
    for (const { target } of entries) showFirstThatFits([...target.children]);
  }),
);

/** Each block comes as its ways to be shown, widest first. */
export function blocks(layouts) {
  return layouts.map((options) => {
    if (options.length === 1) return options[0].map(element);
    const choice = html(
      "div",
      {},
      options.map((nodes, index) => html("div", { hidden: index ? "" : null }, nodes.map(element))),
    );
    resizes.observe(choice);
    return choice;
  });
}

/** A table gets a box, in which it scrolls if it is still too wide. */
function element(node) {
  const built = build(node);
  return built.matches("table") ? html("div", { class: "table" }, built) : built;
}

function showFirstThatFits(options) {
  for (const option of options) {
    for (const other of options) other.hidden = other !== option;
    if ([...option.children].every((box) => box.scrollWidth <= box.clientWidth)) return;
  }
}

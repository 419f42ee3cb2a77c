// The lists are one stop for Tab, and the arrow keys move among their words.

import { $$ } from "./dom.js";

const MOVES = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

const within = (index, items) => Math.max(0, Math.min(index, items.length - 1));

/**
 * Gives a function that runs a redrawing of the lists, and keeps the keyboard's place in them. A new word's
 * lists start at the top.
 */
export function setUpListKeys(root) {
  const columns = () => $$(".side:not([hidden]) ol", root).map((list) => $$("a", list));
  let [column, row] = [0, 0];

  function markStop() {
    const all = columns();
    column = within(column, all);
    row = within(row, all[column]);
    for (const link of all.flat()) link.tabIndex = link === all[column][row] ? 0 : -1;
    return all[column][row];
  }

  root.addEventListener("focusin", ({ target }) => {
    if (!target.matches(".list a")) return;
    column = columns().findIndex((links) => links.includes(target));
    row = columns()[column].indexOf(target);
    markStop();
  });

  root.addEventListener("keydown", (event) => {
    const move = MOVES[event.key];
    if (!move || event.altKey || event.metaKey || !event.target.matches(".list a")) return;
    event.preventDefault();
    [column, row] = [column + move[0], row + move[1]];
    markStop().focus();
  });

  return (redraw, isNewWord) => {
    const hadFocus = document.activeElement.matches(".list a:focus-visible");
    redraw();
    if (isNewWord) row = 0;
    const stop = markStop();
    if (hadFocus) stop.focus();
  };
}

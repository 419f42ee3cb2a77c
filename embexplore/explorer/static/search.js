// The search box, with its completions.

import { ask, oneAtATime } from "./api.js";
import { $, fill, html, set } from "./dom.js";

/** A text box drops line breaks, which a token may have. */
const inBox = (query) => query.replace(/[\r\n]/g, "");

export function setUpSearch(state) {
  const input = $("#query");
  const list = $("#completions");
  let completions = [];
  let chosen = -1;
  let typed = null; // The text that completions are wanted for.

  const complete = oneAtATime(async (text) => {
    // A server that has stopped is reported when the query is sent.
    const answer = await ask("complete", { text }).catch(() => ({ completions: [] }));
    if (text === typed) offer(answer.completions);
  });

  function offer(found) {
    completions = found;
    fill(list, found.map(option));
    list.hidden = !found.length;
    set(input, { "aria-expanded": found.length > 0 });
    choose(-1);
  }

  function option({ query, kept, word }, index) {
    const element = html(
      "li",
      { id: `completion-${index}`, role: "option" },
      html("span", {}, kept),
      html("bdi", {}, word),
    );
    element.onclick = () => submit(query);
    return element;
  }

  function choose(index) {
    chosen = index;
    [...list.children].forEach((element, at) => set(element, { "aria-selected": at === index }));
    set(input, { "aria-activedescendant": list.children[index]?.id });
  }

  function close() {
    typed = null;
    offer([]);
  }

  function submit(query) {
    close();
    input.value = query;
    state.go({ query });
  }

  input.oninput = () => {
    typed = input.value;
    choose(-1);
    complete(typed);
  };
  // The box must never name one word while the page answers another, so leaving it asks for what it holds.
  input.onblur = () => {
    close();
    if (!document.hasFocus()) return; // Only the window was left, and the typing may go on.
    if (input.value.trim() === "") input.value = state.settings.query;
    if (input.value !== inBox(state.settings.query)) submit(input.value);
  };
  // A finger moves the slider without taking the focus.
  $("#width").addEventListener("pointerdown", () => input.blur());
  list.onmousedown = (event) => event.preventDefault(); // Or the box would lose focus before the click lands.
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      const places = completions.length + 1; // The typed text is one of them.
      if (list.hidden) input.oninput();
      else choose(((chosen + 1 + step + places) % places) - 1);
    } else if (event.key === "Enter") {
      submit(completions[chosen]?.query ?? input.value);
    } else if (event.key === "Tab" && !event.shiftKey && chosen >= 0) {
      event.preventDefault();
      input.value = completions[chosen].query;
      close();
    } else if (event.key === "Escape") {
      if (list.hidden) input.value = state.settings.query;
      close();
    }
  };

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || event.metaKey) return;
    event.preventDefault();
    if ($("#search").hidden) state.go({ view: "neighbors" });
    input.focus();
    input.select();
  });

  let shown;
  state.watch(() => {
    if (state.settings.query === shown) return;
    shown = input.value = state.settings.query;
    close();
  });
}

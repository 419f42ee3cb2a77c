// The view and the settings, kept in the address so that Back and bookmarks work.

const PAUSE = 300; // Milliseconds. A run of arrow keys makes one step in the history.

export const differences = (a, b) => Object.keys(a).filter((name) => a[name] !== b[name]);

export class State {
  #start;
  #listeners = [];
  #timer = null;

  /** `start` names the settings that this server takes, with their first values. All are held as text. */
  constructor(start) {
    this.#start = start;
    this.#read();
    history.replaceState(null, "", this.address());
    addEventListener("popstate", () => {
      this.#forgetTimer();
      this.#read();
      this.#announce();
    });
  }

  /** Calls `listener` now, and after each change. */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  address({ view = this.view, ...changes } = {}) {
    const settings = { ...this.settings, ...changes };
    return `/?${new URLSearchParams(view === "study" ? { view, ...settings } : settings)}`;
  }

  /** A change that is a step in the history. */
  go({ view = this.view, ...changes }) {
    if (this.#timer !== null) this.#record();
    this.view = view;
    this.preview(changes);
    this.#record();
  }

  /** A change that is still under way, like a slider in the hand. `settle` ends it. */
  preview(changes) {
    this.#forgetTimer();
    this.settings = { ...this.settings, ...changes };
    this.#announce();
  }

  settle() {
    this.#forgetTimer();
    this.#timer = setTimeout(() => this.#record(), PAUSE);
  }

  /** Makes `anchor` lead to these changes: in place on a plain click, and as any link otherwise. */
  link(anchor, changes) {
    anchor.href = this.address(changes);
    anchor.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      this.go(changes);
    };
    return anchor;
  }

  #read() {
    const given = new URLSearchParams(location.search);
    this.view = given.get("view") === "study" ? "study" : "neighbors";
    this.settings = Object.fromEntries(
      Object.entries(this.#start).map(([name, value]) => [name, given.get(name) ?? value]),
    );
  }

  #record() {
    this.#forgetTimer();
    if (this.address() !== `/${location.search}`) history.pushState(null, "", this.address());
  }

  #forgetTimer() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  #announce() {
    for (const listener of this.#listeners) listener();
  }
}

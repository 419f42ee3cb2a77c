// The view and the settings, kept in the address so that Back and bookmarks work.

const PAUSE = 300; // Milliseconds. A run of arrow keys makes one step in the history.

export const differences = (a, b) => Object.keys(a).filter((name) => a[name] !== b[name]);

/** Changes to other names than those of `values` are ignored. */
const updated = (values, changes) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, changes[name] ?? value]));

export class State {
  #start;
  #views;
  #firstKeys;
  #listeners = [];
  #addressListeners = [];
  #timer = null;

  /**
   * `start` names the settings that this server takes, with their first values, and `views` names the views.
   * `keys` has what the views keep for themselves, such as a zoom, with its first values. All are held as text.
   */
  constructor(start, views, keys) {
    this.#start = start;
    this.#views = views;
    this.#firstKeys = keys;
    this.#read();
    this.writeAddress(this.address(), { isStep: false });
    addEventListener("popstate", () => {
      this.#forgetTimer();
      this.#read();
      this.#announce([...this.#listeners, ...this.#addressListeners]);
    });
  }

  /** Calls `listener` now, and after each change of the view or the settings. */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  /** Calls `listener` now, and after any change, even of a view's own `keys` alone. */
  watchAddress(listener) {
    this.#addressListeners.push(listener);
    listener();
  }

  /** The first view, and keys that have their first value, are left out. */
  address(changes = {}) {
    const unwritten = { view: this.#views[0], ...this.#firstKeys };
    const all = Object.entries({ view: this.view, ...this.settings, ...this.keys, ...changes });
    return `?${new URLSearchParams(all.filter(([name, value]) => value !== unwritten[name]))}`;
  }

  /** A change that is a step in the history. */
  go(changes) {
    if (this.#timer !== null) this.#record();
    this.preview(changes);
    this.#record();
  }

  /** A change that is still under way, like a slider in the hand. `settle` ends it. */
  preview(changes) {
    this.#forgetTimer();
    this.view = changes.view ?? this.view;
    this.settings = updated(this.settings, changes);
    this.keys = updated(this.keys, changes);
    const isKeysAlone = Object.keys(changes).every((name) => name in this.keys);
    if (!isKeysAlone) this.#announce(this.#listeners);
    this.#announce(this.#addressListeners);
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

  writeAddress(address, { isStep }) {
    if (isStep) history.pushState(null, "", address);
    else history.replaceState(null, "", address);
  }

  #read() {
    const given = Object.fromEntries(new URLSearchParams(location.search));
    this.view = this.#views.includes(given.view) ? given.view : this.#views[0];
    this.settings = updated(this.#start, given);
    this.keys = updated(this.#firstKeys, given);
  }

  #record() {
    this.#forgetTimer();
    if (this.address() !== location.search) this.writeAddress(this.address(), { isStep: true });
  }

  #forgetTimer() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  #announce(listeners) {
    for (const listener of listeners) listener();
  }
}

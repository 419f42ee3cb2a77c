// Follows work that the server does in the background: a study, or a slow fit.

import { ask, oneAtATime } from "./api.js";
import { $, set } from "./dom.js";

const POLL_TIME = 250; // Milliseconds.

export class Job {
  #order = null; // To start or to cancel, which a poll must not displace.
  #timer;
  #send;

  /** `show` gets each status, or an Error. While the work runs, they keep coming. */
  constructor(path, show) {
    this.#send = oneAtATime(async (_, newer) => {
      clearTimeout(this.#timer);
      const { method, settings } = this.#order ?? { method: "GET" };
      this.#order = null;
      const status = await ask(path, settings, method).catch((error) => error);
      if (newer() && !(status instanceof Error)) return;
      show(status);
      if (status.state === "running") this.#timer = setTimeout(() => this.poll(), POLL_TIME);
    });
  }

  poll() {
    this.#send(true);
  }

  start(settings) {
    this.#order = { method: "POST", settings };
    this.poll();
  }

  cancel() {
    this.#order = { method: "DELETE" };
    this.poll();
  }
}

/** Fills the bar in `root`, and the text beside it if there is one. Without a `status`, hides them. */
export function showProgress(root, status) {
  root.hidden = !status;
  if (!status) return;
  const { step, fraction } = status;
  set($("progress", root), { value: fraction });
  const text = fraction === null ? step : `${step}: ${Math.min(99, Math.floor(100 * fraction))}%`;
  $("span", root)?.replaceChildren(text);
}

// Settings that wait for a slow fit: the card that offers the fit, and its progress.

import { $ } from "./dom.js";
import { Job, showProgress } from "./job.js";

export class FitOffer {
  #state;
  #job;
  #status = { state: "idle" }; // Of the server's latest fit, whatever its settings.
  #offered = null;
  #isAwaited = false;

  /** `onEnd` is called when a fit is over, however it ended. */
  constructor(state, onEnd) {
    this.#state = state;
    this.#job = new Job("fit", (status) => {
      const wasAwaited = this.#isAwaited;
      this.#isAwaited = status.state === "running";
      this.#status = status;
      // The card of a fit that is done stays as it is, until the lists take its place.
      if (status.state !== "done" || status.key !== this.#offered?.key) this.#draw();
      if (wasAwaited && !this.#isAwaited) onEnd();
    });
    $("#fit-elsewhere button").onclick = () => this.#job.cancel();
    state.watch(() => this.#draw());
    this.#job.poll(); // A fit outlives a reload of the page.
  }

  /** `offered` has the fit's `key`, `title` and `settings`. Null takes the card away. */
  show(offered) {
    const hadFocus = $("#fit-offer").contains(document.activeElement);
    this.#offered = offered;
    this.#draw();
    if (hadFocus && !offered) $("#slider").focus({ preventScroll: true });
  }

  /** What was noticed while this fit was made. */
  noticesOf(fit) {
    return fit && fit.key === this.#status.key ? this.#status.notices : [];
  }

  #draw() {
    const [status, offered] = [this.#status, this.#offered];
    const running = status.state === "running" ? status : null;
    const isOffered = offered !== null && offered.key === status.key;
    const isInSight = isOffered && this.#state.view === "neighbors";

    showProgress($("#fit-elsewhere"), isInSight ? null : running);
    if (running) {
      const { query } = this.#state.settings; // The link leads back to the fit, and keeps the word.
      this.#state.link($("#fit-link"), { ...running.settings, query, view: "neighbors" });
      $("#fit-link").textContent = `Fitting ${running.title}`;
    }

    $("#fit-offer").hidden = !offered;
    if (!offered) return;
    const failure = isOffered || status instanceof Error ? status.message : null;
    $("#fit-failure").textContent = failure;
    $("#fit-failure").hidden = !failure;
    showProgress($("#fit-progress"), isOffered ? running : null);
    if (running && isOffered) this.#drawRunning(offered);
    else this.#drawWaiting(offered, running);
  }

  #drawRunning({ title }) {
    $("#fit-title").textContent = `Fitting ${title}`;
    $("#fit-text").textContent =
      "It goes on while you look at other words, other settings or the study. The lists appear when it is done.";
    setButton("Cancel", { isPrimary: false }, () => this.#job.cancel());
  }

  #drawWaiting({ title, settings }, other) {
    $("#fit-title").textContent = `${title} is not fitted yet`;
    $("#fit-text").textContent = other
      ? `One fit runs at a time, so starting this one cancels that of ${other.title}.`
      : "These settings need a fit, which takes longer the more words there are. " +
        "It runs in the background, and its result is kept.";
    setButton(other ? "Fit this instead" : "Start the fit", { isPrimary: !other }, () => {
      this.#isAwaited = true;
      this.#job.start(settings);
    });
  }
}

function setButton(text, { isPrimary }, onClick) {
  const button = $("#fit-button");
  button.textContent = text;
  button.classList.toggle("primary", isPrimary);
  button.onclick = onClick;
}

// Slow questions: each shows its progress, and can be cancelled.

/** @import {Answers} from "./types.js" */
import { ask, refusal } from "./api.js";
import { make, part } from "./dom.js";

const POLL_MS = 250;

/** @type {Map<string, {bar: HTMLProgressElement, row: HTMLElement, started: number}>} */
const running = new Map();

/** One kind of work. Running it again cancels the run before. */
export class Task {
  /** @type {{job: string, control: AbortController} | null} */
  #current = null;

  /** @param {string} title */
  constructor(title, place = "tasks") {
    this.title = title;
    this.place = place;
  }

  /**
   * Gives null if a later run took its place.
   * @template {keyof Answers} K
   * @param {K} question
   * @param {object} details
   * @returns {Promise<Answers[K] | null>}
   */
  async run(question, details = {}) {
    this.drop();
    const own = { job: crypto.randomUUID(), control: new AbortController() };
    this.#current = own;
    const bar = make("progress");
    const stop = make("button", { onclick: () => this.#cancel() }, "Cancel");
    const row = make("div", { className: "task" }, this.title, bar, stop);
    row.dataset.place = this.place;
    running.set(own.job, { bar, row, started: performance.now() });
    document.body.ariaBusy = "true";
    try {
      const answer = await ask(question, { job: own.job, ...details }, own.control.signal);
      return this.#current === own ? answer : null;
    } catch (error) {
      if (this.#current === own) throw error;
      return null;
    } finally {
      if (this.#current === own) this.#current = null;
      running.delete(own.job);
      row.remove();
      // What follows from an answer starts first.
      setTimeout(() => {
        document.body.ariaBusy = String(running.size > 0);
      });
    }
  }

  /** Cancels the run, and forgets it. */
  drop() {
    this.#cancel();
    this.#current = null;
  }

  #cancel() {
    if (!this.#current) return;
    ask("cancel", { jobs: [this.#current.job] }).catch(refusal);
    this.#current.control.abort();
  }
}

async function showProgress() {
  if (running.size > 0) {
    const fractions = await ask("progress").catch((error) => void refusal(error));
    for (const [job, { bar, row, started }] of running) {
      const fraction = fractions?.[job];
      if (fraction) bar.value = fraction;
      if (!row.isConnected && performance.now() - started > POLL_MS) {
        part(row.dataset.place ?? "tasks").append(row);
      }
    }
  }
  setTimeout(showProgress, POLL_MS);
}

showProgress();

// An export goes on without the page. Nobody is left to look at the rest.
addEventListener("pagehide", () => {
  const jobs = [...running]
    .filter(([, { row }]) => row.dataset.place === "tasks")
    .map(([job]) => job);
  navigator.sendBeacon("api", JSON.stringify({ ask: "cancel", jobs }));
});

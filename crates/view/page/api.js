// Questions to the server.

/** @import {Answers} from "./types.js" */

export class Refusal extends Error {
  /**
   * @param {string} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** @param {unknown} error */
export function refusal(error) {
  if (error instanceof Refusal) return error;
  throw error;
}

const ABSENT =
  "The viewer has stopped. Your edits are saved; start it again, and open the address that it prints.";

/**
 * @template {keyof Answers} K
 * @param {K} question
 * @param {object} details
 * @param {AbortSignal | null} signal
 * @returns {Promise<Answers[K]>}
 */
export async function ask(question, details = {}, signal = null) {
  const body = JSON.stringify({ ask: question, ...details });
  let response;
  let answer;
  try {
    response = await fetch("api", { method: "POST", body, signal });
    const isBinary = response.headers.get("Content-Type") === "application/octet-stream";
    answer = isBinary ? new Float32Array(await response.arrayBuffer()) : await response.json();
  } catch {
    throw signal?.aborted ? new Refusal("cancelled", "Cancelled.") : new Refusal("absent", ABSENT);
  }
  if (!response.ok) throw new Refusal(answer.kind, answer.message);
  return answer;
}

/**
 * For questions that follow the pointer: one is out at a time, and only the last of the others is asked.
 * @returns {(work: () => Promise<void>) => Promise<void>}
 */
export function latestOnly() {
  /** @type {(() => Promise<void>) | null} */
  let next = null;
  let isBusy = false;
  return async (work) => {
    next = work;
    if (isBusy) return;
    isBusy = true;
    while (next) {
      const now = next;
      next = null;
      await now().catch(refusal);
    }
    isBusy = false;
  };
}

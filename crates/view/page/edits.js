// Changes go to the server one after another, each with the revision that this tab has seen.

/** @import {Point, Settings, State} from "./types.js" */
import { ask, refusal } from "./api.js";
import { app, selected, update } from "./app.js";
import { say } from "./dom.js";
import { Task } from "./tasks.js";

const POLL_MS = 2000;

const saving = new Task("Measuring");
let queue = Promise.resolve();
let isAbsent = false;

/** @param {State} state */
function adopt(state) {
  if (state.revision > app.state.revision) update({ state });
}

async function refresh() {
  try {
    adopt(await ask("state"));
    if (isAbsent) say("");
    isAbsent = false;
  } catch (error) {
    isAbsent = true;
    say(refusal(error).message, true);
  }
}

/**
 * @param {"set" | "correct" | "calibrate" | "undo" | "redo"} question
 * @param {() => object} details Called once the changes before it are through.
 */
function change(question, details = () => ({})) {
  const line = app.line;
  queue = queue.then(async () => {
    try {
      const state = await saving.run(question, { revision: app.state.revision, ...details() });
      if (state) adopt(state);
      if (state?.place && line === app.line) update({ chosen: state.place });
    } catch (error) {
      say(refusal(error).message);
      // The fields go back to what is saved.
      update({ state: { ...app.state } });
      await refresh();
    }
  });
  return queue;
}

/** @param {Partial<Settings> | ((settings: Settings) => Partial<Settings>)} changes */
export function set(changes) {
  return change("set", () => {
    const { settings } = app.state;
    return {
      settings: { ...settings, ...(typeof changes === "function" ? changes(settings) : changes) },
    };
  });
}

/** @param {{add: Point} | {remove: Point} | {move: [Point, Point]} | {label: [Point, string]} | null} correction */
export function correct(correction) {
  const line = app.line;
  return change("correct", () => ({ line, correction }));
}

/** @param {number} depth_m Of the selected target. */
export function calibrate(depth_m) {
  const [line, x_m] = [app.line, app.found?.targets[selected()]?.x_m];
  if (typeof x_m === "number") change("calibrate", () => ({ line, x_m, depth_m }));
  else say("A known depth needs the trace spacing.");
}

export function removeSelected() {
  const target = app.found?.targets[selected()];
  if (!target) return;
  update({ chosen: null });
  correct({ remove: target.place });
}

export const undo = () => change("undo");
export const redo = () => change("redo");

/** Resolves once every change so far is saved. */
export const saved = () => queue;

// Other tabs edit too.
setInterval(() => document.hidden || refresh(), POLL_MS);
addEventListener("focus", refresh);

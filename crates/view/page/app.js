// All that the page knows, and the parts of it that follow a change.

/** @import {Diffraction, Draft, Found, Pipes, Plan, Point, Section, Slices, Trace} from "./types.js" */
import { ask } from "./api.js";

const [known, first] = await Promise.all([ask("catalogue"), ask("state")]);

export const catalogue = known;

const remembered = new URLSearchParams(location.hash.slice(1));

export const app = {
  state: first,
  view: remembered.get("view") === "plan" ? "plan" : "line",
  line: Math.max(
    0,
    first.lines.findIndex((line) => line.name === remembered.get("line")),
  ),
  theme: localStorage.getItem("theme") ?? "",
  /** Counts the times that the server was found to have let go of a picture. */
  reloads: 0,

  recorded: /** @type {Section | null} */ (null),
  processed: /** @type {Section | null} */ (null),
  /** Steps that are being typed, and are not saved yet. */
  preview: /** @type {Draft[] | null} */ (null),
  showsRecording: false,
  colormap: "",
  contrastDb: 0,
  gainDb: 0,
  tool: "select",
  /** On the axes of the section that is shown. */
  pointer: /** @type {Point | null} */ (null),
  trace: /** @type {Trace | null} */ (null),

  found: /** @type {Found | null} */ (null),
  /** These three are on the axes of the recording. The target nearest `chosen` is selected. */
  chosen: /** @type {Point | null} */ (null),
  sought: /** @type {Point | null} */ (null),
  diffraction: /** @type {Diffraction | null} */ (null),
  /** Where a target is being dragged to, on the axes that are shown. */
  dragged: /** @type {Point | null} */ (null),

  plan: /** @type {Plan | null} */ (null),
  pipes: /** @type {Pipes | null} */ (null),
  slices: /** @type {Slices | null} */ (null),
  showsSlices: false,
  slice: 0,
  sliceColormap: "inferno",
  sliceValues: /** @type {{of: Slices, index: number, values: Float32Array} | null} */ (null),
};

/** @type {{inputs: () => unknown[], effect: () => void, seen: unknown[] | null}[]} */
const watchers = [];
let isDue = false;

/** @param {Partial<typeof app>} changes */
export function update(changes = {}) {
  Object.assign(app, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const watcher of watchers) {
      const [now, seen] = [watcher.inputs(), watcher.seen];
      if (seen && now.every((value, index) => Object.is(value, seen[index]))) continue;
      watcher.seen = now;
      watcher.effect();
    }
  });
}

/**
 * Runs `effect` soon, and again whenever one of its inputs has changed.
 * @param {() => unknown[]} inputs
 * @param {() => void} effect
 */
export function watch(inputs, effect) {
  watchers.push({ inputs, effect, seen: null });
  update();
}

/** The recording stands in until the recipe has run. */
export const shown = () => (app.showsRecording ? app.recorded : (app.processed ?? app.recorded));

/** The index of the selected target, or -1. */
export function selected() {
  const { chosen, found, recorded } = app;
  if (!chosen || !found || !recorded) return -1;
  const distances = found.targets.map(({ place }) =>
    Math.hypot(place[0] - chosen[0], (place[1] - chosen[1]) / recorded.interval_ns / 4),
  );
  const least = distances.reduce((a, b) => Math.min(a, b), 3);
  return distances.indexOf(least);
}

/**
 * @param {number} line
 * @param {Point | null} place Where to look, and which target to select.
 */
export function openLine(line, place = null) {
  if (!app.state.lines[line]) return;
  const cleared = { recorded: null, processed: null, found: null, trace: null, pointer: null };
  update({ ...(line === app.line ? {} : cleared), line, chosen: place, sought: place });
}

watch(
  () => [app.view, app.line],
  () => {
    const line = app.state.lines[app.line]?.name ?? "";
    history.replaceState(null, "", `#${new URLSearchParams({ view: app.view, line })}`);
  },
);

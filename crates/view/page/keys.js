// The keyboard, and the list that tells of it.

/** @import {Point} from "./types.js" */
import { app, openLine, selected, update } from "./app.js";
import { button, find, input, make, part } from "./dom.js";
import { redo, removeSelected, undo } from "./edits.js";
import { openExport } from "./export.js";
import { middle, pan, zoom } from "./gestures.js";
import { fitPlan, plan, stepSlice } from "./plan.js";
import { fit, radargram } from "./radargram.js";
import { choose } from "./table.js";
import { click, moveSelected } from "./tools.js";

const PAN_PIXELS = 80;
const CROSSHAIR_PIXELS = 6;
const ZOOM = 1.5;

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const help = find("keys", HTMLDialogElement);
const isLine = () => app.view === "line";

/** @param {KeyboardEvent} event */
function arrow({ key, shiftKey }) {
  const [across, down] = ARROWS[key] ?? [0, 0];
  if (!shiftKey || !isLine())
    return pan(isLine() ? radargram : plan, [-across * PAN_PIXELS, -down * PAN_PIXELS]);
  const [x, y] = radargram.toPixel(app.pointer ?? middle(radargram));
  /** @type {Point} */
  const pixel = [x + across * CROSSHAIR_PIXELS, y + down * CROSSHAIR_PIXELS];
  update({ pointer: radargram.holds(pixel) ? radargram.toData(pixel) : middle(radargram) });
}

/** @type {(factor: number, isDown: boolean) => void} */
const magnify = (factor, isDown) =>
  isLine()
    ? zoom(radargram, isDown ? [1, factor] : [factor, 1], app.pointer ?? undefined)
    : zoom(plan, [factor, factor]);

/** @param {() => unknown} act What it changes can be seen only on the line. */
const onLine = (act) => () => isLine() && act();

/** @type {[string, string, Record<string, (event: KeyboardEvent) => unknown>][]} */
const KEYS = [
  [
    "1, 2",
    "The line, the plan",
    { 1: () => update({ view: "line" }), 2: () => update({ view: "plan" }) },
  ],
  [
    "[ ]",
    "The line before, the next",
    { "[": () => openLine(app.line - 1), "]": () => openLine(app.line + 1) },
  ],
  [
    "Arrows",
    "Pan; with Shift, move the crosshair",
    Object.fromEntries(Object.keys(ARROWS).map((key) => [key, arrow])),
  ],
  [
    "+ −",
    "Zoom along the line",
    {
      "+": () => magnify(1 / ZOOM, false),
      "=": () => magnify(1 / ZOOM, false),
      "-": () => magnify(ZOOM, false),
    },
  ],
  [". ,", "Zoom in time", { ".": () => magnify(1 / ZOOM, true), ",": () => magnify(ZOOM, true) }],
  ["0", "Show the whole", { 0: () => (isLine() ? fit() : fitPlan()) }],
  ["C", "Compare with the recording", { c: () => update({ showsRecording: !app.showsRecording }) }],
  [
    "S, A, V",
    "The tools Select, Add and Velocity",
    {
      s: () => update({ tool: "select" }),
      a: () => update({ tool: "add" }),
      v: () => update({ tool: "velocity" }),
    },
  ],
  ["Enter", "Click at the crosshair", { Enter: onLine(() => app.pointer && click(app.pointer)) }],
  [
    "J, K",
    "The next target, the one before",
    { j: onLine(() => choose(selected() + 1)), k: onLine(() => choose(selected() - 1)) },
  ],
  [
    "L, D",
    "Type its label, its known depth",
    { l: onLine(() => input("label").select()), d: onLine(() => input("known-depth").select()) },
  ],
  ["M", "Move it to the crosshair", { m: onLine(() => app.pointer && moveSelected(app.pointer)) }],
  ["Delete", "Delete it", { Delete: onLine(removeSelected), Backspace: onLine(removeSelected) }],
  ["Escape", "Select nothing", { Escape: () => update({ chosen: null, tool: "select" }) }],
  [
    "Page Up, Page Down",
    "The slice above, below; also Shift and the wheel",
    { PageUp: () => stepSlice(-1), PageDown: () => stepSlice(1) },
  ],
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo, redo", {}],
  ["E", "Export", { e: openExport }],
  ["?", "This list", { "?": () => help.showModal() }],
];

part("key-list").append(
  ...KEYS.flatMap(([keys, meaning]) => [make("dt", {}, keys), make("dd", {}, meaning)]),
);
button("open-keys").onclick = () => help.showModal();
button("close-keys").onclick = () => help.close();

addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (document.querySelector("dialog[open]") || target instanceof HTMLSelectElement) return;
  if (target instanceof HTMLInputElement && target.type === "text") {
    // Leaving a field saves it, and gives the keys back to the picture.
    if (key === "Escape" || (key === "Enter" && !target.closest("#steps")))
      (isLine() ? radargram : plan).canvas.focus();
    return;
  }
  const isTaken =
    target instanceof HTMLInputElement
      ? /^(Arrow|Page)/.test(key)
      : target instanceof HTMLButtonElement && key === "Enter";
  // Some layouts type brackets with AltGr, which counts as Ctrl and Alt.
  const isCommand = event.metaKey || (event.ctrlKey && !event.altKey);
  const history =
    key === "y" || (key === "z" && event.shiftKey) ? redo : key === "z" ? undo : undefined;
  const act = isCommand ? history : KEYS.find(([, , acts]) => Object.hasOwn(acts, key))?.[2][key];
  if (isTaken || !act || (event.altKey && key in ARROWS)) return;
  event.preventDefault();
  act(event);
});

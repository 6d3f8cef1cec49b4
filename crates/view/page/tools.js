// What the pointer does on a line, the bar above it, and the readout below.

/** @import {Drag} from "./gestures.js" */
/** @import {Point, Target} from "./types.js" */
import { ask, latestOnly, refusal } from "./api.js";
import { app, catalogue, selected, shown, update, watch } from "./app.js";
import { depthAxis, fromRecorded, lookUp, toRecorded } from "./axes.js";
import { button, input, part, say, select } from "./dom.js";
import { correct, set } from "./edits.js";
import { listen, zoom } from "./gestures.js";
import { fit, radargram } from "./radargram.js";

const REACH_PIXELS = 14;
const HINTS = {
  select: "Wheel zooms, with Shift in time",
  add: "Click near the top of a hyperbola",
  velocity: "Drag from an apex down its limb",
};
const OTHER_AXES = "Targets cannot be placed on this recipe's axes; C shows the recording";

/** @param {Point} place */
function targetAt(place) {
  const [section, [x, y]] = [shown(), radargram.toPixel(place)];
  /** @type {Target | null} */
  let nearest = null;
  let least = REACH_PIXELS;
  for (const target of app.found?.targets ?? []) {
    const apex = section && fromRecorded(section, target.place);
    if (!apex) continue;
    const [ownX, ownY] = radargram.toPixel(apex);
    const distance = Math.hypot(ownX - x, ownY - y);
    if (distance < least) [nearest, least] = [target, distance];
  }
  return nearest;
}

/** @param {Point} place */
function recorded(place) {
  const section = shown();
  const own = section && toRecorded(section, place);
  if (section && !own) say(`${OTHER_AXES}.`);
  const last = (app.recorded?.traces ?? 1) - 1;
  return own && /** @type {Point} */ ([Math.max(0, Math.min(last, own[0])), own[1]]);
}

/** @param {Point} place */
export function click(place) {
  const target = targetAt(place);
  const spot = app.tool === "add" && !target && recorded(place);
  if (spot) correct({ add: spot });
  else update({ chosen: target?.place ?? null });
}

/** @param {Point} place */
export function moveSelected(place) {
  const [target, to] = [app.found?.targets[selected()], recorded(place)];
  if (target && to) correct({ move: [target.place, to] });
}

const fitting = latestOnly();

/**
 * @param {Point} apex
 * @returns {Drag}
 */
function dragLimb(apex) {
  let isOver = false;
  /** @param {Point} place */
  const through = (place) => ask("diffraction", { line: app.line, apex, limb: recorded(place) });
  return {
    move: (place) =>
      fitting(async () => {
        const diffraction = await through(place);
        if (!isOver) update({ diffraction });
      }),
    end: async (place) => {
      isOver = true;
      const last = place && (await through(place).catch((error) => say(refusal(error).message)));
      if (last) await set({ calibration: { velocity: Number(last.velocity_m_per_ns.toFixed(4)) } });
      update({ diffraction: null });
    },
  };
}

/**
 * @param {Point} start
 * @returns {Drag | null}
 */
function drag(start) {
  const target = targetAt(start);
  if (app.tool === "velocity") {
    const apex = target?.place ?? recorded(start);
    return apex && dragLimb(apex);
  }
  if (!target) return null;
  update({ chosen: target.place });
  return {
    move: (dragged) => update({ dragged }),
    end: (place) => {
      update({ dragged: null });
      if (place) moveSelected(place);
    },
  };
}

listen(radargram, {
  hover: (pointer) => {
    radargram.canvas.style.cursor = pointer && targetAt(pointer) ? "pointer" : "crosshair";
    update({ pointer });
  },
  click,
  drag,
  wheel: (factor, place, hasShift) => zoom(radargram, hasShift ? [1, factor] : [factor, 1], place),
});

for (const tool of Object.keys(HINTS)) button(`tool-${tool}`).onclick = () => update({ tool });
button("compare").onclick = () => update({ showsRecording: !app.showsRecording });
button("fit").onclick = fit;
select("colormap").append(
  new Option("automatic", ""),
  ...catalogue.colormaps.map(({ name }) => new Option(name)),
);
select("colormap").onchange = () => update({ colormap: select("colormap").value });
input("contrast").oninput = () => update({ contrastDb: input("contrast").valueAsNumber });
input("gain").oninput = () => update({ gainDb: input("gain").valueAsNumber });

watch(
  () => [app.tool, app.showsRecording, shown(), app.contrastDb, app.gainDb],
  () => {
    for (const [tool, hint] of Object.entries(HINTS)) {
      button(`tool-${tool}`).ariaPressed = String(tool === app.tool);
      if (tool === app.tool)
        part("hint").textContent = shown()?.recorded === null ? OTHER_AXES : hint;
    }
    button("compare").ariaPressed = String(shown() !== null && shown()?.id === app.recorded?.id);
    input("contrast").title = `${app.contrastDb} dB`;
    input("gain").title = `${app.gainDb} dB at the end of the trace, for the display only`;
  },
);

function readout() {
  const [section, { pointer, trace }] = [shown(), app];
  if (!section) return [];
  if (!pointer || !trace) return [`${section.traces} traces of ${section.samples} samples`];
  const [ns, depth] = [pointer[1], depthAxis(section)];
  const value = trace.samples[Math.round((ns - section.start_ns) / section.interval_ns)];
  return [
    `Trace ${trace.trace}`,
    trace.x_m !== null && `${trace.x_m.toFixed(3)} m`,
    !section.depth && `${ns.toFixed(2)} ns`,
    depth &&
      ns >= (depth.times[0] ?? 0) &&
      `${depth.name} ${lookUp(depth.times, depth.metres, ns).toFixed(3)} m`,
    value !== undefined && `Amplitude ${Number(value.toPrecision(4))}`,
    trace.map_m && `E ${trace.map_m[0].toFixed(2)}  N ${trace.map_m[1].toFixed(2)}`,
    trace.degrees?.map((degrees) => `${degrees.toFixed(6)}°`).join(" "),
  ];
}

watch(
  () => [shown(), app.pointer, app.trace, app.found],
  () => {
    part("readout").textContent = readout().filter(Boolean).join("    ");
  },
);

// The B-scan with its axes and targets, and the A-scan beside it.

/** @import {Box} from "./surface.js" */
/** @import {Point, Section} from "./types.js" */
import { app, selected, shown, update, watch } from "./app.js";
import { depthAxis, fromRecorded, lookUp, ticks, toRecorded } from "./axes.js";
import { Raster, scaleAt } from "./raster.js";
import { MARKS, Surface } from "./surface.js";

/** The closest view, in traces and in samples. */
const CLOSEST = 8;
/** With more targets in sight than one in this many pixels, each is only a dot. */
const PIXELS_PER_TARGET = 22;
/** A place on a long line is opened with this many traces in sight. */
const SOUGHT_TRACES = 800;

export const radargram = new Surface("radargram", [54, 36, 54, 8], paint);
const aScan = new Surface("a-scan", [4, 36, 10, 8], paintTrace);

/** @type {Raster[]} The one that is shown, and the one before it. */
let rasters = [];
let lastLine = -1;

/**
 * @param {Section} section
 * @returns {Box}
 */
function whole({ traces, samples, start_ns, interval_ns }) {
  return [-0.5, start_ns - interval_ns / 2, traces - 0.5, start_ns + (samples - 0.5) * interval_ns];
}

export function fit() {
  const section = shown();
  if (section) radargram.window = whole(section);
  radargram.redraw();
}

/** @param {Section} section */
function keepInside(section) {
  const [[left, top, right, bottom], all] = [radargram.window, whole(section)];
  /** @type {(from: number, to: number, low: number, high: number, least: number) => Point} */
  const within = (from, to, low, high, least) => {
    const size = Math.min(high - low, Math.max(least, Math.abs(to - from)));
    const start = Math.max(low, Math.min(high - size, (from + to - size) / 2));
    return [start, start + size];
  };
  const [x0, x1] = within(left, right, all[0], all[2], CLOSEST);
  const [y0, y1] = within(top, bottom, all[1], all[3], CLOSEST * section.interval_ns);
  radargram.window = [x0, y0, x1, y1];
}

/**
 * Keeps the same ground in sight when another recipe takes the place of the last.
 * @param {Section} section
 */
function turnTo(section) {
  const before = app.line === lastLine ? rasters[0] : undefined;
  const [left, top, right, bottom] = radargram.window;
  /** @param {Point} corner */
  const carried = (corner) => {
    const recorded = before && toRecorded(before.section, corner);
    return recorded && fromRecorded(section, recorded);
  };
  const [start, end] = [carried([left, top]), carried([right, bottom])];
  const wasWhole =
    before &&
    whole(before.section).every(
      (edge, side) => Math.abs(edge - (radargram.window[side] ?? 0)) < 1e-6,
    );
  radargram.window = start && end && !wasWhole ? [...start, ...end] : whole(section);
  const raster =
    rasters.find((one) => one.section.id === section.id) ?? new Raster(section, radargram);
  rasters = before && before !== raster ? [raster, before] : [raster];
  lastLine = app.line;
}

/**
 * Brings a place of the recording into sight.
 * @param {Section} section
 * @param {Point} sought
 */
function seek(section, sought) {
  const place = fromRecorded(section, sought);
  update({ sought: null, pointer: place });
  const [left, top, right, bottom] = radargram.window;
  if (!place || (right - left < 4 * SOUGHT_TRACES && radargram.holds(radargram.toPixel(place))))
    return;
  const [half, down] = [Math.min(SOUGHT_TRACES, right - left) / 2, (bottom - top) / 2];
  radargram.window = [place[0] - half, place[1] - down, place[0] + half, place[1] + down];
}

function paint() {
  const section = shown();
  aScan.redraw();
  if (!section) return void radargram.canvas.removeAttribute("data-drawn");
  if (rasters[0]?.section.id !== section.id) turnTo(section);
  if (app.sought) seek(section, app.sought);
  keepInside(section);
  const [raster, before] = rasters;
  radargram.inside(() => {
    const isWhole = raster?.fetch();
    if (!isWhole && before && `${whole(before.section)}` === `${whole(section)}`) before.draw();
    raster?.draw();
    radargram.canvas.dataset.drawn = isWhole ? String(section.id) : "";
    paintMarks(section);
    paintPointer();
    paintTargets(section);
  });
  paintAxes(section);
}

/** @param {Section} section */
function paintAxes(section) {
  const [[left, top, right, bottom], { knots, positions_m }] = [radargram.window, section];
  const [across, down] = [radargram.width / 110, radargram.height / 70];
  if (positions_m && positions_m[0] !== positions_m.at(-1)) {
    const marks = ticks(
      lookUp(knots, positions_m, left),
      lookUp(knots, positions_m, right),
      across,
    );
    radargram.axis(
      "top",
      "Position (m)",
      marks.map(([metres, text]) => [lookUp(positions_m, knots, metres), text]),
    );
  } else radargram.axis("top", "Trace", ticks(left, right, across, 1));
  if (!section.depth) radargram.axis("left", "Two-way time (ns)", ticks(top, bottom, down));
  const depth = depthAxis(section);
  if (!depth) return;
  const { name, times, metres } = depth;
  const shallowest = section.depth || top > (times[0] ?? 0) ? lookUp(times, metres, top) : 0;
  const marks = ticks(shallowest, lookUp(times, metres, bottom), down);
  radargram.axis(
    section.depth ? "left" : "right",
    `${name} (m)`,
    marks.map(([value, text]) => [lookUp(metres, times, value), text]),
  );
}

/** @param {Section} section */
function paintMarks({ marks }) {
  const [left, top, right, bottom] = radargram.window;
  const inSight = marks.filter(([trace]) => trace >= left && trace <= right);
  if (inSight.length > radargram.width / 4) return;
  for (const [trace] of inSight)
    radargram.stroke(
      [
        [trace, top],
        [trace, top + (bottom - top) / 50],
      ],
      "#fff",
      1.5,
      true,
    );
}

/** @param {Section} section */
function paintTargets(section) {
  /** @param {Point[]} places */
  const placed = (places) =>
    places.map((place) => fromRecorded(section, place)).filter((place) => place !== null);
  const [[left, , right], chosen] = [radargram.window, selected()];
  const margin = (right - left) / 10;
  const inSight = (app.found?.targets ?? []).flatMap((target, index) =>
    placed([target.place])
      .filter(([trace]) => trace > left - margin && trace < right + margin)
      .map((apex) => ({ target, index, apex })),
  );
  const isCrowded = inSight.length > radargram.width / PIXELS_PER_TARGET;
  for (const { target, index, apex } of inSight.sort(
    (a, b) => +(a.index === chosen) - +(b.index === chosen),
  )) {
    const isChosen = index === chosen;
    const colour = isChosen ? MARKS.selected : target.is_kept ? MARKS.kept : MARKS.target;
    if (isChosen || !isCrowded) {
      radargram.stroke(placed(target.curve), colour, isChosen ? 2 : 1.25, true);
      radargram.tag(apex, `${index + 1} ${target.label?.slice(0, 24) ?? ""}`.trim(), colour);
    }
    radargram.dot(apex, colour, isCrowded && !isChosen ? 2 : 3.5);
  }
  if (app.dragged) radargram.dot(app.dragged, MARKS.selected, 5);
  if (app.diffraction) {
    const { curve, velocity_m_per_ns, permittivity, depth_m } = app.diffraction;
    const points = placed(curve);
    radargram.stroke(points, "#fff", 2, true);
    const text = `${velocity_m_per_ns.toFixed(3)} m/ns, permittivity ${permittivity.toFixed(1)}, ${depth_m.toFixed(2)} m deep`;
    radargram.tag(points[points.length >> 1] ?? [0, 0], text, "#fff");
  }
}

function paintPointer() {
  if (!app.pointer) return;
  const [[trace, ns], [left, top, right, bottom]] = [app.pointer, radargram.window];
  radargram.stroke(
    [
      [trace, top],
      [trace, bottom],
    ],
    "rgb(47 214 232 / 50%)",
  );
  radargram.stroke(
    [
      [left, ns],
      [right, ns],
    ],
    "rgb(47 214 232 / 50%)",
  );
}

function paintTrace() {
  const [section, [, top, , bottom]] = [shown(), radargram.window];
  if (!section || app.trace?.samples.length !== section.samples) return;
  const levels = app.trace.samples.map((value, sample) => {
    const [low, high] = scaleAt(section, sample);
    return (2 * (value - low)) / (high - low) - 1;
  });
  const reach = levels.reduce((most, level) => Math.max(most, Math.abs(level)), 1);
  aScan.window = [-reach, top, reach, bottom];
  aScan.axis("top", "A-scan", []);
  aScan.inside(() => {
    aScan.stroke(
      [
        [0, top],
        [0, bottom],
      ],
      aScan.colour("rule"),
    );
    if (app.pointer)
      aScan.stroke(
        [
          [-reach, app.pointer[1]],
          [reach, app.pointer[1]],
        ],
        aScan.colour("accent"),
      );
    aScan.stroke(
      levels.map((level, sample) => [level, section.start_ns + sample * section.interval_ns]),
      aScan.colour("ink"),
    );
  });
}

watch(
  () => [
    shown(),
    app.found,
    app.chosen,
    app.sought,
    app.pointer,
    app.dragged,
    app.diffraction,
    app.colormap,
    app.contrastDb,
    app.gainDb,
  ],
  () => radargram.redraw(),
);
watch(
  () => [app.trace],
  () => aScan.redraw(),
);

// The site from above: its lines, targets and pipes, over a slice. Down the screen is minus y.

/** @import {Point} from "./types.js" */
import { app, openLine, update, watch } from "./app.js";
import { ticks } from "./axes.js";
import { colour } from "./colours.js";
import { make, part } from "./dom.js";
import { listen, zoom } from "./gestures.js";
import { MARKS, penOf, Surface } from "./surface.js";

const REACH_PIXELS = 9;
/** The narrowest and the widest view, in metres. */
const [CLOSEST_M, FURTHEST_M] = [0.05, 1e6];

export const plan = new Surface("plan", [80, 36, 28, 8], paint);
const sheet = make("canvas");
let needsFit = true;

/**
 * @param {number[]} point
 * @returns {Point}
 */
const flipped = ([x = 0, y = 0]) => [x, -y];

export function fitPlan() {
  needsFit = true;
  plan.redraw();
}

/** A metre is as long across as down, whatever the canvas's shape. */
function frameWindow() {
  let [left, top, right, bottom] = plan.window;
  const [x0, y0, x1, y1] = plan.frame;
  let perPixel = (right - left) / (x1 - x0);
  if (needsFit) {
    [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const [x, y] of (app.plan?.lines ?? []).flatMap(({ track }) => track ?? []).map(flipped)) {
      [left, top, right, bottom] = [
        Math.min(left, x),
        Math.min(top, y),
        Math.max(right, x),
        Math.max(bottom, y),
      ];
    }
    perPixel = 1.12 * Math.max((right - left) / (x1 - x0), (bottom - top) / (y1 - y0));
    needsFit = false;
  }
  const across = Math.min(FURTHEST_M, Math.max(CLOSEST_M, perPixel * (x1 - x0)));
  const down = (across * (y1 - y0)) / (x1 - x0);
  plan.window = [
    (left + right - across) / 2,
    (top + bottom - down) / 2,
    (left + right + across) / 2,
    (top + bottom + down) / 2,
  ];
}

/** The slice that can be drawn now. */
function slice() {
  const own = app.showsSlices && app.sliceValues?.of === app.slices ? app.sliceValues : null;
  return own && { ...own, ...own.of.slices[own.index] };
}

/** @param {CanvasRenderingContext2D} pen */
function paint(pen) {
  if (app.plan?.problem !== null) return;
  frameWindow();
  const [[left, top, right, bottom], under, lines] = [plan.window, slice(), app.plan.lines];
  plan.inside(() => {
    if (under) {
      const [origin, along, across] = under.of.corners.map((corner) =>
        plan.toPixel(flipped(corner)),
      );
      const [[x, y] = [0, 0], [ax, ay] = [0, 0], [bx, by] = [0, 0]] = [origin, along, across];
      pen.save();
      pen.transform(ax - x, ay - y, bx - x, by - y, x, y);
      pen.drawImage(sheet, 0, 0, 1, 1);
      pen.restore();
    }
    const [usual, accent] = [
      under ? "rgb(255 255 255 / 22%)" : plan.colour("rule"),
      under ? MARKS.kept : plan.colour("accent"),
    ];
    for (const { track } of lines)
      plan.stroke(track?.map(flipped) ?? [], usual, under ? 0.75 : 1.5);
    const current = lines[app.line]?.track?.map(flipped) ?? [];
    plan.stroke(current, accent, 2);
    if (current[0]) plan.dot(current[0], accent, 4);
    for (const pipe of app.pipes?.pipes ?? [])
      plan.stroke(pipe.map(flipped), MARKS.selected, under ? 1 : 2.5);
    const levels = under?.of.is_depth ? under.levels : null;
    for (const { at, depth_m } of app.pipes?.targets ?? []) {
      const isLevel = !levels || (depth_m !== null && depth_m >= levels[0] && depth_m <= levels[1]);
      plan.dot(flipped(at), isLevel ? MARKS.target : "rgb(255 255 255 / 45%)", isLevel ? 3.5 : 2);
    }
    for (const [number, pipe] of app.pipes?.pipes.entries() ?? [])
      plan.tag(flipped(pipe.at(-1) ?? []), String(number), "#fff");
  });
  const [east, north] = app.plan.is_mapped ? ["Easting (m)", "Northing (m)"] : ["x (m)", "y (m)"];
  plan.axis("top", east, ticks(left, right, plan.width / 120));
  plan.axis(
    "left",
    north,
    ticks(-top, -bottom, plan.height / 70).map(([metres, text]) => [-metres, text]),
  );
  plan.canvas.dataset.drawn = under ? String(under.index) : "";
}

/**
 * The target that lies at a place, or else the nearest trace of a line.
 * @param {Point} place
 * @returns {{line: number, place: Point, depth_m?: number | null} | null}
 */
function nearest([x, y]) {
  const perPixel = (plan.window[2] - plan.window[0]) / (plan.frame[2] - plan.frame[0]);
  let least = REACH_PIXELS * perPixel;
  let found = null;
  for (const target of app.pipes?.targets ?? []) {
    const distance = Math.hypot(target.at[0] - x, target.at[1] + y);
    if (distance < least) [found, least] = [target, distance];
  }
  if (found) return found;
  least = 5 * REACH_PIXELS * perPixel;
  for (const [line, { track = [] }] of app.plan?.lines.entries() ?? []) {
    for (const [index, [x1, y1, last]] of track.entries()) {
      const [x0, y0, first] = track[index - 1] ?? [x1, y1, last];
      const along =
        ((x - x0) * (x1 - x0) - (y + y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2);
      const fraction = Math.max(0, Math.min(1, along || 0));
      const distance = Math.hypot(x0 + fraction * (x1 - x0) - x, y0 + fraction * (y1 - y0) + y);
      if (distance < least)
        [found, least] = [
          { line, place: /** @type {Point} */ ([first + fraction * (last - first), 0]) },
          distance,
        ];
    }
  }
  return found;
}

/** @param {number} by */
export function stepSlice(by) {
  update({ slice: Math.max(0, Math.min((app.slices?.slices.length ?? 1) - 1, app.slice + by)) });
}

listen(plan, {
  hover: (place) => {
    const near = place && nearest(place);
    plan.canvas.style.cursor = near ? "pointer" : "grab";
    const parts = [
      place && `${place[0].toFixed(2)}, ${(-place[1]).toFixed(2)} m`,
      near && `${app.state.lines[near.line]?.name}, trace ${Math.round(near.place[0])}`,
      typeof near?.depth_m === "number" && `Target ${near.depth_m.toFixed(2)} m deep`,
    ];
    part("plan-readout").textContent = parts.filter(Boolean).join("    ");
  },
  click: (place) => {
    const near = nearest(place);
    if (!near) return;
    openLine(near.line, near.place);
    update({ view: "line" });
  },
  wheel: (factor, place, hasShift) =>
    hasShift ? stepSlice(Math.sign(factor - 1)) : zoom(plan, [factor, factor], place),
});

watch(() => [app.plan], fitPlan);
watch(
  () => [app.sliceValues, app.sliceColormap, app.showsSlices],
  () => {
    const own = slice();
    if (!own) return;
    [sheet.width, sheet.height] = own.of.size;
    penOf(sheet).putImageData(
      colour(own.values, sheet.height, app.sliceColormap, () => [0, own.clip || 1]),
      0,
      0,
    );
  },
);
watch(
  () => [app.pipes, app.slices, app.sliceValues, app.sliceColormap, app.showsSlices, app.line],
  () => plan.redraw(),
);

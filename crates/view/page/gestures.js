// Panning, zooming, clicking and dragging on a surface.

/** @import {Surface} from "./surface.js" */
/** @import {Point} from "./types.js" */

/** A press that moves less than this is a click. */
const CLICK_PIXELS = 4;

/** @typedef {{move: (place: Point) => void, end: (place: Point | null) => void}} Drag */

/**
 * @param {Surface} surface
 * @param {Point} pixels
 */
export function pan(surface, [across, down]) {
  const [left, top, right, bottom] = surface.frame;
  surface.window = [
    ...surface.toData([left - across, top - down]),
    ...surface.toData([right - across, bottom - down]),
  ];
  surface.redraw();
}

/**
 * @param {Surface} surface
 * @param {Point} factors By which the window grows, across and down.
 * @param {Point} about The place that stays where it is.
 */
export function zoom(surface, [across, down], about = middle(surface)) {
  const [[left, top, right, bottom], [x, y]] = [surface.window, about];
  surface.window = [
    x + (left - x) * across,
    y + (top - y) * down,
    x + (right - x) * across,
    y + (bottom - y) * down,
  ];
  surface.redraw();
}

/**
 * @param {Surface} surface
 * @returns {Point}
 */
export function middle({ window: [left, top, right, bottom] }) {
  return [(left + right) / 2, (top + bottom) / 2];
}

/**
 * @param {Surface} surface
 * @param {object} on
 * @param {(place: Point | null) => void} on.hover
 * @param {(place: Point) => void} on.click
 * @param {(place: Point) => Drag | null} [on.drag] Without one, a drag pans.
 * @param {(factor: number, place: Point, hasShift: boolean) => void} on.wheel
 */
export function listen(surface, on) {
  const { canvas } = surface;
  /** @type {{last: Point, hasMoved: boolean, drag: Drag | null} | null} */
  let press = null;
  /** @type {(event: MouseEvent) => Point} */
  const pixelOf = (event) => [event.offsetX, event.offsetY];

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !surface.holds(pixelOf(event))) return;
    canvas.setPointerCapture(event.pointerId);
    press = { last: pixelOf(event), hasMoved: false, drag: null };
  };
  canvas.onpointermove = (event) => {
    const pixel = pixelOf(event);
    if (press) {
      const [across, down] = [pixel[0] - press.last[0], pixel[1] - press.last[1]];
      if (!press.hasMoved) {
        if (Math.hypot(across, down) < CLICK_PIXELS) return;
        press.drag = on.drag?.(surface.toData(press.last)) ?? null;
      }
      if (press.drag) press.drag.move(surface.toData(pixel));
      else pan(surface, [across, down]);
      Object.assign(press, { last: pixel, hasMoved: true });
    }
    on.hover(surface.holds(pixel) ? surface.toData(pixel) : null);
  };
  canvas.onpointerup = (event) => {
    const place = surface.toData(pixelOf(event));
    if (press?.hasMoved === false) on.click(place);
    press?.drag?.end(surface.holds(pixelOf(event)) ? place : null);
    press = null;
  };
  canvas.onpointercancel = () => {
    press?.drag?.end(null);
    press = null;
  };
  canvas.onpointerleave = () => on.hover(null);
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
      // Some systems turn the wheel sideways while Shift is held.
      const turn = pixels * (event.shiftKey ? event.deltaY + event.deltaX : event.deltaY);
      if (Math.abs(turn) < Math.abs(pixels * event.deltaX))
        pan(surface, [-pixels * event.deltaX, 0]);
      else on.wheel(Math.exp(turn / 400), surface.toData(pixelOf(event)), event.shiftKey);
    },
    { passive: false },
  );
}

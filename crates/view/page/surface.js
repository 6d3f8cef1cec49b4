// A canvas with margins for its axes, and the window of the data that it shows.

/** @import {Point} from "./types.js" */
import { app, watch } from "./app.js";
import { find } from "./dom.js";

/** @typedef {[number, number, number, number]} Box Left, top, right and bottom. */

/** Marks over data have the same colours in both themes. */
export const MARKS = {
  target: "#ffb020",
  kept: "#2fd6e8",
  selected: "#ff4f8b",
  halo: "rgb(0 0 0 / 60%)",
};

const darkness = matchMedia("(prefers-color-scheme: dark)");

export class Surface {
  /** @type {Box} In the data's units. */
  window = [0, 0, 1, 1];
  width = 0;
  height = 0;
  #isDue = false;

  /**
   * @param {string} id
   * @param {Box} margins In pixels.
   * @param {(pen: CanvasRenderingContext2D) => void} paint
   */
  constructor(id, margins, paint) {
    this.canvas = find(id, HTMLCanvasElement);
    this.pen = penOf(this.canvas);
    this.margins = margins;
    this.paint = paint;
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    darkness.addEventListener("change", () => this.redraw());
    watch(
      () => [app.theme],
      () => this.redraw(),
    );
  }

  /** @returns {Box} The part inside the margins, in pixels. */
  get frame() {
    const [left, top, right, bottom] = this.margins;
    return [left, top, this.width - right, this.height - bottom];
  }

  /**
   * @param {Point} place
   * @returns {Point}
   */
  toPixel(place) {
    return carry(place, this.window, this.frame);
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  toData(pixel) {
    return carry(pixel, this.frame, this.window);
  }

  /** @param {Point} pixel */
  holds([x, y]) {
    const [left, top, right, bottom] = this.frame;
    return x >= left && x <= right && y >= top && y <= bottom;
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      const { canvas, pen } = this;
      [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
      if (this.width === 0) return;
      const [width, height] = [
        Math.round(this.width * devicePixelRatio),
        Math.round(this.height * devicePixelRatio),
      ];
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
      pen.reset();
      pen.scale(devicePixelRatio, devicePixelRatio);
      pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
      pen.lineJoin = "round";
      this.paint(pen);
    });
  }

  /**
   * A colour of the theme.
   * @param {string} name
   */
  colour(name) {
    this.canvas.style.color = `var(--${name})`;
    return getComputedStyle(this.canvas).color;
  }

  /** @param {() => void} paint What it draws is cut at the frame. */
  inside(paint) {
    const [left, top, right, bottom] = this.frame;
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(left, top, right - left, bottom - top);
    this.pen.clip();
    paint();
    this.pen.restore();
  }

  /**
   * @param {Point[]} places
   * @param {string} colour
   */
  stroke(places, colour, width = 1, hasHalo = false) {
    const { pen } = this;
    pen.beginPath();
    for (const place of places) pen.lineTo(...this.toPixel(place));
    if (hasHalo) Object.assign(pen, { strokeStyle: MARKS.halo, lineWidth: width + 2 }).stroke();
    Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
  }

  /**
   * @param {Point} place
   * @param {string} colour
   * @param {number} radius
   */
  dot(place, colour, radius) {
    const { pen } = this;
    pen.beginPath();
    pen.arc(...this.toPixel(place), radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colour }).fill();
    Object.assign(pen, { strokeStyle: MARKS.halo, lineWidth: 1 }).stroke();
  }

  /**
   * Text on a dark plate, above a place.
   * @param {Point} place
   * @param {string} text
   * @param {string} colour
   */
  tag(place, text, colour) {
    const { pen } = this;
    const [[x, y], width] = [this.toPixel(place), pen.measureText(text).width + 8];
    pen.beginPath();
    pen.roundRect(x - width / 2, y - 23, width, 15, 3);
    Object.assign(pen, { fillStyle: "rgb(0 0 0 / 72%)" }).fill();
    Object.assign(pen, { fillStyle: colour, textAlign: "center", textBaseline: "middle" }).fillText(
      text,
      x,
      y - 15,
    );
  }

  /**
   * @param {"top" | "left" | "right"} side
   * @param {string} name
   * @param {[number, string][]} marks Each at a value of the data.
   */
  axis(side, name, marks) {
    const { pen } = this;
    const [left, top, right, bottom] = this.frame;
    const [edge, out] = side === "right" ? [right, 1] : [left, -1];
    pen.save();
    pen.fillStyle = this.colour("quiet");
    pen.textBaseline = "middle";
    pen.textAlign = side === "top" ? "center" : side === "left" ? "right" : "left";
    for (const [value, text] of marks) {
      const [x, y] = this.toPixel([value, value]);
      if (side === "top" && x >= left && x <= right) {
        pen.fillRect(Math.round(x), top - 4, 1, 4);
        pen.fillText(text, x, top - 11);
      } else if (side !== "top" && y >= top - 1 && y <= bottom) {
        pen.fillRect(edge, Math.round(y), 4 * out, 1);
        pen.fillText(text, edge + 7 * out, y);
      }
    }
    pen.textAlign = "center";
    if (side === "top") pen.translate((left + right) / 2, 8);
    else pen.transform(0, out, -out, 0, side === "left" ? 13 : this.width - 9, (top + bottom) / 2);
    pen.fillText(name, 0, 0);
    pen.restore();
  }
}

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw");
  return pen;
}

/**
 * @param {Point} point
 * @param {Box} from
 * @param {Box} to
 * @returns {Point}
 */
function carry([x, y], from, to) {
  return [
    to[0] + ((x - from[0]) * (to[2] - to[0])) / (from[2] - from[0]),
    to[1] + ((y - from[1]) * (to[3] - to[1])) / (from[3] - from[1]),
  ];
}

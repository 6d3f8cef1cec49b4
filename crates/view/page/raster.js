// The picture of a section. Only the tiles in sight are fetched, at the resolution of the screen.

/** @import {Surface} from "./surface.js" */
/** @import {Point, Section} from "./types.js" */
import { ask } from "./api.js";
import { app } from "./app.js";
import { colour } from "./colours.js";
import { make } from "./dom.js";
import { recover } from "./load.js";
import { penOf } from "./surface.js";

const MOST_TILES = 96;
/** A browser opens six connections, and slow work holds some of them. */
const MOST_REQUESTS = 2;

const sheet = make("canvas");

/** @typedef {{values: Float32Array, image: ImageData | null, look: string}} Tile */

/**
 * The values at the ends of the colour map for a sample, with the display's contrast and gain.
 * @param {Section} section
 * @param {number} sample
 * @returns {Point}
 */
export function scaleAt({ range: [low, high], samples }, sample) {
  const factor = 10 ** (-(app.contrastDb + (app.gainDb * sample) / samples) / 20);
  const zero = low === 0 ? 0 : (low + high) / 2;
  return [zero + (low - zero) * factor, zero + (high - zero) * factor];
}

export class Raster {
  /** @type {Map<string, Tile>} The last one used comes last. */
  #tiles = new Map();
  /** @type {Set<string>} */
  #asked = new Set();
  /** @type {Point[]} The levels that were drawn last, to stand in for one that is on its way. */
  #levels = [];

  /**
   * @param {Section} section
   * @param {Surface} surface
   */
  constructor(section, surface) {
    this.section = section;
    this.surface = surface;
  }

  /** Fetches what is missing, and returns whether nothing is. */
  fetch() {
    const level = this.#level();
    const missing = this.#inSight(level).filter((at) => !this.#tiles.has(`${level} ${at}`));
    for (const at of missing) {
      const key = `${level} ${at}`;
      if (this.#asked.size >= MOST_REQUESTS || this.#asked.has(key)) continue;
      this.#asked.add(key);
      ask("tile", { section: this.section.id, tile: { level, at } })
        .then((values) => {
          this.#tiles.set(key, { values, image: null, look: "" });
          for (const old of [...this.#tiles.keys()].slice(0, -MOST_TILES)) this.#tiles.delete(old);
          this.surface.redraw();
        }, recover)
        .finally(() => this.#asked.delete(key));
    }
    this.#levels =
      missing.length === 0
        ? [level]
        : [...this.#levels.filter((old) => `${old}` !== `${level}`).slice(-3), level];
    return missing.length === 0;
  }

  draw() {
    for (const level of this.#levels) this.#drawLevel(level);
  }

  /** @returns {Point} */
  #level() {
    const [[left, top, right, bottom], [x0, y0, x1, y1]] = [
      this.surface.window,
      this.surface.frame,
    ];
    /** @param {number} perPixel */
    const power = (perPixel) => Math.min(30, Math.max(0, Math.round(Math.log2(perPixel))));
    return [
      power((right - left) / (x1 - x0)),
      power((bottom - top) / this.section.interval_ns / (y1 - y0) / 1.5),
    ];
  }

  /**
   * @param {Point} level
   * @returns {Point[]}
   */
  #inSight(level) {
    const [{ traces, samples, start_ns, interval_ns, tile }, [left, top, right, bottom]] = [
      this.section,
      this.surface.window,
    ];
    /** @type {(from: number, to: number, count: number, axis: 0 | 1) => number[]} */
    const span = (from, to, count, axis) => {
      const side = tile[axis] * 2 ** level[axis];
      const [first, last] = [
        Math.floor(Math.max(0, from) / side),
        Math.floor(Math.min(count - 1, to + 1) / side),
      ];
      return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
    };
    const rows = span(
      (top - start_ns) / interval_ns,
      (bottom - start_ns) / interval_ns,
      samples,
      1,
    );
    return span(left, right, traces, 0).flatMap((column) =>
      rows.map((row) => /** @type {Point} */ ([column, row])),
    );
  }

  /**
   * The tiles are joined before they are stretched, which would otherwise show their seams.
   * @param {Point} level
   */
  #drawLevel(level) {
    const { section, surface } = this;
    const [[columns, rows], sight] = [section.tile, this.#inSight(level)];
    const [[firstColumn, firstRow] = [0, 0], [lastColumn, lastRow] = [0, 0]] = [
      sight[0],
      sight.at(-1),
    ];
    if (sight.length === 0 || sight.length > MOST_TILES / 2) return;
    const [across, down] = [2 ** level[0], 2 ** level[1]];
    const allRows = Math.ceil(section.samples / down);
    sheet.width =
      Math.min((lastColumn + 1) * columns, Math.ceil(section.traces / across)) -
      firstColumn * columns;
    sheet.height = Math.min((lastRow + 1) * rows, allRows) - firstRow * rows;
    const colormap = app.colormap || (section.range[0] === 0 ? "inferno" : "grey");
    const look = `${colormap} ${app.contrastDb} ${app.gainDb}`;
    for (const [column, row] of sight) {
      const key = `${level} ${[column, row]}`;
      const tile = this.#tiles.get(key);
      if (!tile) continue;
      this.#tiles.delete(key);
      this.#tiles.set(key, tile);
      if (tile.look !== look || !tile.image) {
        const height = Math.min(rows, allRows - row * rows);
        tile.image = colour(tile.values, height, colormap, (own) =>
          scaleAt(section, (row * rows + own) * down),
        );
        tile.look = look;
      }
      penOf(sheet).putImageData(
        tile.image,
        (column - firstColumn) * columns,
        (row - firstRow) * rows,
      );
    }
    /** @type {(column: number, row: number) => Point} */
    const corner = (column, row) =>
      surface.toPixel([
        (firstColumn * columns + column) * across - 0.5,
        section.start_ns + ((firstRow * rows + row) * down - 0.5) * section.interval_ns,
      ]);
    const [[x0, y0], [x1, y1]] = [corner(0, 0), corner(sheet.width, sheet.height)];
    surface.pen.drawImage(sheet, x0, y0, x1 - x0, y1 - y0);
  }
}

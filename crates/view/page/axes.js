// Round numbers for axes, and reading the tables that the server gives for them.

/** @import {Point, Section} from "./types.js" */
import { app } from "./app.js";

/**
 * About `count` round values between two ends, each with its text.
 * @param {number} from
 * @param {number} to
 * @param {number} count
 * @returns {[number, string][]}
 */
export function ticks(from, to, count, finest = 1e-6) {
  const [low, high] = [Math.min(from, to), Math.max(from, to)];
  const rough = Math.max(finest, (high - low) / Math.max(1, count));
  if (!Number.isFinite(rough)) return [];
  const power = Math.floor(Math.log10(rough));
  const factor = [1, 2, 5].find((factor) => factor * 10 ** power >= rough) ?? 10;
  const [step, digits] = [factor * 10 ** power, Math.max(0, -power - (factor === 10 ? 1 : 0))];
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.max(0, Math.floor(high / step) - first + 1) }, (_, index) => {
    const value = (first + index) * step + 0;
    return [value, value.toFixed(digits)];
  });
}

/**
 * Reads `ys` at `x`, where `xs` rises or falls. It goes straight on beyond their ends.
 * @param {number[]} xs
 * @param {number[]} ys
 * @param {number} x
 */
export function lookUp(xs, ys, x) {
  const sense = Math.sign((xs.at(-1) ?? 0) - (xs[0] ?? 0));
  let [low, high] = [0, xs.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (sense * ((xs[middle] ?? 0) - x) <= 0) low = middle;
    else high = middle;
  }
  const [x0 = 0, x1 = 0, y0 = 0, y1 = 0] = [xs[low], xs[high], ys[low], ys[high]];
  return x1 === x0 ? y0 : y0 + ((y1 - y0) * (x - x0)) / (x1 - x0);
}

/**
 * A place of a section on the axes of its recording; null where the recipe has changed them past telling.
 * @param {Section} section
 * @param {Point} place
 * @returns {Point | null}
 */
export function toRecorded({ knots, recorded }, [trace, ns]) {
  return recorded && [lookUp(knots, recorded.traces, trace), ns + recorded.delay_ns];
}

/**
 * @param {Section} section
 * @param {Point} place
 * @returns {Point | null}
 */
export function fromRecorded({ knots, recorded }, [trace, ns]) {
  return recorded && [lookUp(recorded.traces, knots, trace), ns - recorded.delay_ns];
}

/**
 * The section's times, with the depth or elevation of each; null where there is no velocity.
 * @param {Section} section
 */
export function depthAxis({ depth, recorded, start_ns, interval_ns, samples }) {
  if (depth) {
    const times = [start_ns, start_ns + samples * interval_ns];
    const name = depth.is_elevation ? "Elevation" : "Depth";
    return { name, times, metres: times.map((ns) => depth.at_zero_m + ns * depth.m_per_ns) };
  }
  const depths = app.found?.depths ?? [];
  if (!recorded || depths.length < 2) return null;
  const times = depths.map(([ns]) => ns - recorded.delay_ns);
  return { name: "Depth", times, metres: depths.map(([, metres]) => metres) };
}

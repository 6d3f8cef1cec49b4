// Samples to pixels, through the server's colour maps.

/** @import {Point} from "./types.js" */
import { catalogue } from "./app.js";

const tables = new Map(
  catalogue.colormaps.map(({ name, colours }) => {
    const bytes = Uint8Array.from(colours.flatMap((colour) => [...colour, 255]));
    return [name, new Uint32Array(bytes.buffer)];
  }),
);

/**
 * What is not a number stays transparent.
 * @param {Float32Array} values A column after another.
 * @param {number} rows
 * @param {string} colormap
 * @param {(row: number) => Point} ends The values at the two ends of the colour map, in each row.
 */
export function colour(values, rows, colormap, ends) {
  const columns = values.length / rows;
  const image = new ImageData(columns, rows);
  const [pixels, table] = [
    new Uint32Array(image.data.buffer),
    tables.get(colormap) ?? new Uint32Array(256),
  ];
  for (let row = 0; row < rows; row++) {
    const [low, high] = ends(row);
    const scale = 255 / (high - low);
    for (let column = 0; column < columns; column++) {
      const level = ((values[column * rows + row] ?? 0) - low) * scale + 0.5;
      if (!Number.isNaN(level))
        pixels[row * columns + column] = table[level < 0 ? 0 : level > 255 ? 255 : level | 0] ?? 0;
    }
  }
  return image;
}

// The geometry of a painting. A place is "row,column": a cell, or the top-left cell of a tile.

import { svg } from "../base/dom.js";
import { at, cellOffset, tile } from "../base/pieces.js";
import { placeName, tileName } from "../base/words.js";

const SMALLEST_SPAN = 8;

/** The x and y of the centre of a square with `size` cells a side. */
export const centreOf = (place, size) =>
  place
    .split(",")
    .map((start) => Number(start) + size / 2)
    .reverse();

export const atCell = (place, ...children) => at(...centreOf(place, 1), children);
export const atTile = (place, ...children) => at(...centreOf(place, 2), children);
export const placeOf = ({ row, column }) => `${row},${column}`;

/** Shows `painting` with `margin` cells around it, and any `extra` tiles. */
export function viewBoxOf(painting, margin, extra = []) {
  const span = (axis) => {
    const edges = (tiles, gap) => tiles.flatMap((laid) => [laid[axis] - gap, laid[axis] + 2 + gap]);
    const all = [...edges(painting, margin), ...edges(extra, 0.2)];
    const [low, high] = all.length ? [Math.min(...all), Math.max(...all)] : [0, 2];
    const length = Math.max(high - low, SMALLEST_SPAN);
    return [(low + high - length) / 2, length];
  };
  const [[x, width], [y, height]] = [span("column"), span("row")];
  return `${x} ${y} ${width} ${height}`;
}

export const laidTiles = (painting) =>
  painting.map((laid) =>
    svg(
      "g",
      { role: "img", "aria-label": `Tile at ${placeName(placeOf(laid))}: ${tileName(laid.tile)}` },
      atTile(placeOf(laid), tile(laid.tile)),
    ),
  );

/** Pairs of a place and its cell. */
export const cellsOf = (painting) =>
  painting.flatMap(({ row, column, tile: { cells } }) =>
    cells.map((cell, corner) => {
      const [x, y] = cellOffset(corner);
      return [`${row + y + 0.5},${column + x + 0.5}`, cell];
    }),
  );

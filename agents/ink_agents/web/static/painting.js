// The painting, what can be chosen in it, and the preview of the tile in hand.

import { announce, byId, fill, svg } from "./dom.js";
import { state, update } from "./game.js";
import { at, cellOffset, lettering, square, tile } from "./pieces.js";
import { openTargets, pickSite, placementAt } from "./selection.js";
import { frame, target } from "./targets.js";
import { cellName, completionsText, placeName, tileName } from "./words.js";

const SMALLEST_SPAN = 8;

const atPlace = (place, shift, ...children) => {
  const [row, column] = place.split(",").map(Number);
  return at(column + shift, row + shift, children);
};
const atCell = (place, ...children) => atPlace(place, 0.5, children);
const atTile = (place, ...children) => atPlace(place, 1, children);
const placeOf = ({ row, column }) => `${row},${column}`;

export function viewBoxOf(painting, margin) {
  const span = (starts) => {
    const [low, high] = starts.length ? [Math.min(...starts), Math.max(...starts) + 2] : [0, 2];
    const length = Math.max(high - low + 2 * margin, SMALLEST_SPAN);
    return [(low + high - length) / 2, length];
  };
  const [x, width] = span(painting.map(({ column }) => column));
  const [y, height] = span(painting.map(({ row }) => row));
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

const cellsOf = (painting) =>
  painting.flatMap(({ row, column, tile: { cells } }) =>
    cells.map((cell, corner) => {
      const [x, y] = cellOffset(corner);
      return [`${row + y + 0.5},${column + x + 0.5}`, cell];
    }),
  );

/** Around each free objective, an arc for each cell it needs, lit for those that its area has. */
function progress(painting) {
  const objectives = cellsOf(painting).filter(([, cell]) => cell.number && !cell.bottle);
  return objectives.map(([place, { number }]) => {
    const size = state.position.areas.find((area) => area.includes(place)).length;
    const lit = Array(Math.min(size, number)).fill("8 2").join(" ");
    const arcs = {
      class: "progress",
      r: 0.25,
      pathLength: 10 * number,
      "stroke-dasharray": `${lit} 0 100`,
      transform: "rotate(-85)",
    };
    return atCell(
      place,
      svg("circle", arcs),
      svg(
        "circle",
        { class: "tip", r: 0.3 },
        svg("title", {}, `Its area has ${size} of the ${number} cells needed`),
      ),
    );
  });
}

function frames(painting) {
  const open = openTargets();
  const cells = cellsOf(painting).filter(([place]) => open.has(`cell ${place}`));
  const tiles = painting.filter((laid) => open.has(`tile ${placeOf(laid)}`));
  // While completing, the areas matter as much as the objectives, so nothing fades.
  const fading = cells.length > 0 && state.position.view.phase !== "completing";
  const others = cellsOf(painting).filter(([place]) => fading && !open.has(`cell ${place}`));
  return [
    others.map(([place]) => atCell(place, square(1, { class: "veil", rx: 0 }))),
    cells.map(([place, cell]) =>
      atCell(place, frame(`cell ${place}`, `${cellName(cell)}, ${placeName(place)}`, 0.9)),
    ),
    tiles.map((laid) =>
      atTile(placeOf(laid), frame(`tile ${placeOf(laid)}`, `Tile at ${placeName(placeOf(laid))}`, 1.88)),
    ),
  ];
}

const completesSomehow = (site) =>
  Object.values(state.position.placing.sites[site]).some(({ completes }) => completes.length);

function siteDot(site) {
  const [best] = placementAt(site).completes;
  const preview = () => state.site === site || state.busy || update({ site });
  return atTile(
    site,
    target(
      `site ${site}`,
      `Place at ${placeName(site)}${best ? `, completing ${best.bottles} bottles` : ""}`,
      {
        class: `site ${best ? "completes" : completesSomehow(site) ? "promising" : ""}`,
        onclick: () => pickSite(site),
        onpointermove: (event) => event.pointerType === "mouse" && preview(),
        onkeyfocus: preview,
      },
      square(1, { class: "reach" }),
      svg("circle", { r: best ? 0.27 : 0.13 }),
      best && lettering(best.bottles, 0.36),
    ),
  );
}

const ghost = (site, face, className) =>
  atTile(site, svg("g", { class: className }, square(2.08, { class: "shade" }), tile(face)));

function caption() {
  const { placing } = state.position;
  if (state.shownHint && !state.site) return "The champion's choice is marked in green.";
  if (!placing) return "The arcs around a number count the cells of its area.";
  if (!state.site) return "Point at a dot, or tap it, to try the tile there.";
  const { completes } = placementAt(state.site);
  if (completes.length) return completionsText(completes);
  return completesSomehow(state.site)
    ? "Turned or flipped, it would complete an objective here."
    : "It completes nothing here.";
}

export function drawPainting() {
  const { view, placing } = state.position;
  const { painting } = view.seats[view.player];
  byId("painting").setAttribute("viewBox", viewBoxOf(painting, 2.1));
  const sites = Object.keys(placing?.sites ?? {});
  fill(
    "painting",
    laidTiles(painting),
    progress(painting),
    frames(painting),
    sites.map(siteDot),
    svg("g", { id: "preview" }),
  );
}

/** Drawn apart from the rest, so that the dots stay put under the pointer. */
export function drawPreview() {
  const { site, shownHint, orientation, position } = state;
  const gains = site ? placementAt(site).completes.flatMap(({ area }) => area) : [];
  fill(
    "preview",
    shownHint?.ghost && ghost(shownHint.ghost.site, shownHint.ghost.tile, "ghost hinted"),
    site && ghost(site, position.placing.orientations[orientation].tile, "ghost"),
    gains.map((place) => atCell(place, square(0.9, { class: "gain" }))),
  );
  announce("caption", caption());
}

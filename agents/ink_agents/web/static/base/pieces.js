// The pieces as SVG. One unit is one cell.

import { html, svg } from "./dom.js";
import { COLOURS, tileName } from "./words.js";

const BOTTLE =
  "M-.17-.5h.34v.16h-.06v.14l.18.07.08.11v.44l-.07.08h-.6l-.07-.08v-.44l.08-.11.18-.07v-.14h-.06z";

export const at = (x, y, ...children) => svg("g", { transform: `translate(${x} ${y})` }, children);

/** Text is set large and scaled down, since browsers enforce a smallest font size. */
export const lettering = (text, size, className = "") =>
  svg("text", { class: className, y: 35, transform: `scale(${size / 100})`, "aria-hidden": true }, text);

export const square = (size, attributes) =>
  svg("rect", { x: -size / 2, y: -size / 2, width: size, height: size, rx: 0.14, ...attributes });

/** A negative size turns the bottle over. */
export const bottle = (size, className = "") =>
  svg(
    "g",
    { class: `bottle ${className}`, transform: `scale(${size})` },
    svg("path", { d: BOTTLE }),
    svg("rect", { x: -0.22, y: 0.08, width: 0.44, height: 0.24 }),
  );

const cross = () => svg("path", { class: "cross", d: "M-.17-.17l.34.34m0-.34l-.34.34" });

function mark(cell) {
  if (cell.mark === "token") return cross();
  if (cell.bottle) return bottle(cell.mark === "spot" ? 0.57 : -0.57);
  if (cell.mark === "spot") return svg("circle", { class: "spot", r: 0.22 });
  return (
    cell.number && [svg("circle", { class: "objective", r: 0.29 }), lettering(cell.number, 0.42, "light")]
  );
}

/** A cell about its centre. Its letter sits in the tile's outer corner, clear of a bridge. */
export function cell(face, corner = 0) {
  const isToken = face.mark === "token";
  return svg(
    "g",
    { class: `cell ${isToken ? "blot" : face.colour} ${face.bottle ? "taken" : ""}` },
    square(0.965, { class: "ground", rx: 0.07 }),
    mark(face),
    !isToken &&
      at(corner % 2 ? 0.33 : -0.33, corner > 1 ? 0.32 : -0.32, lettering(face.colour, 0.24, "letter")),
  );
}

export const cellOffset = (corner) => [(corner % 2) - 0.5, Math.floor(corner / 2) - 0.5];

/** A tile about its centre. */
export const tile = ({ cells, bridge }) =>
  svg(
    "g",
    { class: "tile" },
    svg(
      "g",
      { transform: "scale(.975)" },
      cells.map((face, corner) => at(...cellOffset(corner), cell(face, corner))),
    ),
    bridge &&
      square(0.15, {
        class: "bridge",
        x: -0.31,
        width: 0.62,
        rx: 0.075,
        transform: `rotate(${bridge === "nw-se" ? 45 : -45})`,
      }),
  );

export const token = ({ colour, kind }) =>
  svg(
    "g",
    { class: `token ${colour}` },
    square(1, { class: "ground", x: -1, width: 2 }),
    at(-0.66, 0, lettering(colour, 0.45)),
    (kind === "X" ? [0.2] : [0, 0.56]).map((x) => at(x, 0, cross())),
  );

export const inkwell = (name, className) =>
  svg(
    "g",
    { class: `inkwell ${className}` },
    svg("path", {
      d: "M-.2-.42h.4v.12h-.07v.1h.12q.2 0 .2.2v.2q0 .2-.2.2h-.5q-.2 0-.2-.2v-.2q0-.2.2-.2h.12v-.1h-.07z",
    }),
    at(0, 0.1, lettering(name, 0.29, "light")),
  );

/** A drawing of this many units, to stand in running HTML. */
export const picture = (width, height, ...children) =>
  svg("svg", { viewBox: `${-width / 2} ${-height / 2} ${width} ${height}`, "aria-hidden": true }, children);

/** A tile to stand in running HTML. */
export const tilePicture = (face) =>
  html("span", { class: "small-tile", role: "img", "aria-label": tileName(face) }, picture(2, 2, tile(face)));

export const chip = (colour) =>
  html("span", { class: `chip ${colour}`, role: "img", "aria-label": COLOURS[colour] ?? "unknown" }, colour);

/** A small disc with a number or a letter. */
export const badge = (text) =>
  svg("g", { class: "badge" }, svg("circle", { r: 0.25 }), lettering(text, 0.31, "light"));

// The illustrations of "How to play".

import { fill, html } from "../base/dom.js";
import { at, cell, picture, square, tile } from "../base/pieces.js";

/** A cell from its colour and mark, such as "B4"; a third character puts a bottle on it. */
function face([colour, sign, bottle]) {
  const mark = { ".": "plain", o: "spot", x: "token" }[sign] ?? "objective";
  return { colour, mark, number: Number(sign) || null, bottle: Boolean(bottle) };
}

const written = (text, bridge) => tile({ cells: text.split(" ").map(face), bridge });
const figure = (drawing, caption) => html("figure", {}, drawing, html("figcaption", {}, caption));
const pair = (left, right, ...rest) =>
  picture(4, 2, at(-1, 0, written(left)), at(1, 0, written(right)), rest);
const single = (text) => picture(1.6, 1.6, cell(face(text)));

export function drawLesson() {
  const area = [
    [-0.5, -0.5],
    [0.5, -0.5],
    [-0.5, 0.5],
    [1.5, -0.5],
  ].map(([x, y]) => at(x, y, square(0.9, { class: "gain" })));
  fill(
    "example",
    figure(pair("Yo B4 G. Bo", "B. Bo Ro Po", area), "This blue area has 4 cells, as its objective asks…"),
    figure(pair("Yo B4+ G. Bo+", "B. Bo+ Ro Po"), "…so it takes 3 bottles: the objective and both spots."),
  );
  fill(
    "legend",
    figure(single("Go"), "A spot"),
    figure(single("P5"), "An objective"),
    figure(single("Yo+"), "Bottles are walls"),
    figure(single("Rx"), "So are tokens"),
    figure(picture(2, 2, written("R. Yo Go R.", "nw-se")), "A bridge joins two corners"),
  );
}

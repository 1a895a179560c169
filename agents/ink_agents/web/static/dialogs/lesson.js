// The illustrations of "How to play".

import { fill, html } from "../base/dom.js";
import { readCell, readTile } from "../base/notation.js";
import { at, cell, picture, square, tile } from "../base/pieces.js";

const written = (text) => tile(readTile(text));
const figure = (drawing, caption) => html("figure", {}, drawing, html("figcaption", {}, caption));
const pair = (left, right, ...rest) =>
  picture(4, 2, at(-1, 0, written(left)), at(1, 0, written(right)), rest);
const single = (text) => picture(1.6, 1.6, cell(readCell(text)));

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
    figure(pair("Yo B4* G. Bo*", "B. Bo* Ro Po"), "…so it takes 3 bottles: the objective and both spots."),
  );
  fill(
    "legend",
    figure(single("Go"), "A spot"),
    figure(single("P5"), "An objective"),
    figure(single("Yo*"), "An upright bottle"),
    figure(single("P5*"), "An inverted bottle"),
    figure(single("Rx"), "A token"),
    figure(picture(2, 2, written("R. Yo Go R. nw-se")), "A bridge joins two corners"),
  );
}

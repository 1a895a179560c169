// Marks for moves: the one just made, a hint's, or a mistake's. They come from `scene`.

import { svg } from "../base/dom.js";
import { at, badge, square, tile } from "../base/pieces.js";
import { playLine } from "../model/coach.js";
import { state } from "../model/state.js";
import { atCell, atTile, centreOf, placeOf } from "./board.js";

const SIZES = { cell: 1, tile: 2, site: 2 };

/** The centre and size of a target on the painting; null for one elsewhere. */
function locate(target = "") {
  const [kind, place] = target.split(" ");
  return kind in SIZES ? { centre: centreOf(place, SIZES[kind]), size: SIZES[kind] } : null;
}

const outline = (size) => [square(size, { class: "casing" }), square(size, { class: "outline" })];

const CORNERS = [
  [1, -1],
  [-1, -1],
  [-1, 1],
  [1, 1],
];

/** The number of a step in a line of several, at a corner of its target where no other is `taken`. */
function numberOf({ index }, { centre: [x, y], size }, taken = []) {
  if (index === undefined || state.line.steps.length === 1) return null;
  const corners = CORNERS.map(([across, down]) => [
    x + across * (size / 2 - 0.12),
    y + down * (size / 2 - 0.12),
  ]);
  const isFree = (corner) =>
    taken.every((other) => Math.hypot(other[0] - corner[0], other[1] - corner[1]) > 0.45);
  taken.push(corners.find(isFree) ?? corners[0]);
  return at(...taken.at(-1), badge(index + 1));
}

function arrow({ centre: [x, y] }, { centre: [toX, toY], size }) {
  const length = Math.hypot(toX - x, toY - y) - 0.3 * size;
  const d = `M0 0H${length}m-.24-.18l.24.18-.24.18`;
  const transform = `translate(${x} ${y}) rotate(${(Math.atan2(toY - y, toX - x) * 180) / Math.PI})`;
  return length > 0 && ["casing", "arrow"].map((name) => svg("path", { class: name, d, transform }));
}

/** The tiles that the lines would lay. A click on one of the marked line plays it as far as that tile. */
export const ghosts = (marks) =>
  marks
    .filter(({ index, kind, step }) => step.laid && (index !== undefined || kind.includes("rival")))
    .map(({ step: { laid }, index }) => {
      // The tile in hand is played through its site, which lies beneath.
      const role = index === undefined ? "rival" : index ? "hinted later" : "hinted";
      const attributes = { class: `ghost ${role}`, onclick: () => playLine(index) };
      return atTile(placeOf(laid), svg("g", attributes, square(2.04, { class: "shade" }), tile(laid.tile)));
    });

/** Marks on the painting of `seat`. Of a line's later steps only tiles are outlined, or it would be a thicket. */
export function paintingMarks(marks, seat) {
  const here = marks.filter(({ step }) => step.player === seat && locate(step.targets[0]));
  const layer = (draw) =>
    here.map((mark) => svg("g", { class: `mark ${mark.kind}` }, draw(mark, locate(mark.step.targets[0]))));
  const taken = [];
  return [
    layer(({ step, index, kind }, { centre, size }) => [
      size > 1 && at(...centre, outline(kind.includes("rival") ? size + 0.3 : size)), // both may lie in one place
      (!index || step.targets.length > 1) && step.cells.map((place) => atCell(place, outline(0.88))),
    ]),
    layer(({ step }, to) => step.origin && arrow(locate(step.origin), to)),
    layer((mark, target) => numberOf(mark, target, taken)),
  ];
}

/** The marks on a quill or a reserved tile, about its centre. */
export const trayMarks = (marks, key) =>
  marks
    .filter(({ step }) => step.targets.includes(key))
    .map((mark) =>
      svg("g", { class: `mark ${mark.kind}` }, outline(2.22), numberOf(mark, { centre: [0, 0], size: 2.2 })),
    );

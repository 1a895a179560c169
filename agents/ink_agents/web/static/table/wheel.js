// The wheel, with its tiles and inkwells, and the player's reserved tiles. On a narrow screen it is unrolled.

import { byId, fill, html, svg } from "../base/dom.js";
import { at, cellOffset, inkwell, lettering, square, tile, token } from "../base/pieces.js";
import { CORNERS, isRefill, tileName } from "../base/words.js";
import { isSameStand, sumiStands } from "../model/corrections.js";
import { play } from "../model/game.js";
import { scene } from "../model/scene.js";
import { openTargets } from "../model/selection.js";
import { state } from "../model/state.js";
import { fixer } from "./fixing.js";
import { trayMarks } from "./marks.js";
import { frame, target } from "./targets.js";

const RADIUS = 3.9;
const POSITIONS = 7;
const PITCH = 2.42;

function onWheel(position, radius, aside = 0) {
  const angle = (2 * Math.PI * position) / POSITIONS;
  return [
    radius * Math.sin(angle) + aside * Math.cos(angle),
    aside * Math.sin(angle) - radius * Math.cos(angle),
  ];
}

/** One clockwise sweep of a drying brush. */
function ring() {
  return [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((bristle) => {
    const length = 6.75 - 0.04 * bristle ** 2 - 0.11 * ((bristle + 5) % 3);
    const points = Array.from({ length: 90 }, (_, step) =>
      onWheel((length * step) / 89, RADIUS + bristle * (0.085 - step / 2000)),
    );
    return svg("polyline", {
      class: "bristle",
      points: points.join(" "),
      "stroke-width": 0.075 + 0.015 * (bristle % 3),
    });
  });
}

const start = () => [svg("circle", { class: "objective", r: 0.82 }), lettering("START", 0.36, "light")];

// Where a position's tray, its number and an inkwell lie, and what is drawn behind them.
const ROUND = {
  viewBox: "-5.1 -4.85 10.2 10.1",
  tray: (position) => onWheel(position, RADIUS),
  number: (position) => [0, onWheel(position, 1)[1] > 0 ? 1.45 : -1.45],
  inkwell: (position, aside) => onWheel(position, position ? 2.02 : 2.5, aside),
  backdrop: (view) => [
    ring(),
    at(...onWheel(0, RADIUS), start()),
    view.token
      ? token(view.token)
      : [
          at(0, -0.2, lettering(view.bag_count, 0.8, "quiet")),
          at(0, 0.48, lettering("in the bag", 0.34, "quiet")),
        ],
  ],
};
const UNROLLED = {
  viewBox: `-0.9 -1.32 ${6 * PITCH + 2} 3.4`,
  tray: (position) => [position * PITCH - 0.18, 0],
  number: () => [0, 1.66],
  // Inkwells leave the middle to the quill's number.
  inkwell: (position, aside) => [
    position ? position * PITCH - 0.18 + (aside > 0 ? 0.42 : -0.42) + (aside || -0.49) * 0.6 : aside * 0.9,
    1.62,
  ],
  backdrop: (view) => (view.token ? svg("g", { transform: "scale(.85)" }, token(view.token)) : start()),
};

/** A cell on which Sumi's bottle may stand. Where it was is ringed in red, and where the rules put it in green. */
function standTarget(stand) {
  const { was, now } = state.game.correcting.sumi;
  const ring = isSameStand(stand, was) ? "sumi-mark" : isSameStand(stand, now) && "sumi-mark ruled";
  return at(
    ...cellOffset(stand.corner),
    ring && svg("circle", { class: ring, r: 0.36 }),
    target(
      `stand ${stand.quill} ${stand.corner}`,
      `Quill ${stand.quill}, ${CORNERS[stand.corner]}`,
      { class: "target", onclick: () => play(stand.entry) },
      square(0.98, { class: "halo" }),
      square(0.98, { class: "edge" }),
    ),
  );
}

function quill(layout, number, { view, marks }, open) {
  const { sumi, wheel } = view;
  const [face, key] = [wheel[number - 1], `quill ${number}`];
  const marked = !sumiStands() && sumi?.inkwell === number && face?.cells[sumi.corner]?.bottle;
  const name = `Quill ${number}: ${face ? tileName(face) : "empty"}`;
  const isAsked = view.phase === "asking" && state.position.question.quill === number;
  const outOfReach = !open.has(key) && [...open].some((other) => other.startsWith("quill"));
  return at(
    ...layout.tray(number),
    square(2.2, {
      class: isAsked ? "tray asked" : "tray",
      ...(!open.has(key) && { role: "img", "aria-label": name }),
    }),
    face && svg("g", { class: outOfReach ? "out-of-reach" : null }, tile(face)),
    isAsked && lettering("?", 1.1),
    marked && at(...cellOffset(sumi.corner), svg("circle", { class: "sumi-mark", r: 0.43 })),
    at(...layout.number(number), lettering(number, 0.4)),
    open.has(key) && frame(key, name, 2.22),
    face && fixer(key, name, !open.has(key)),
    sumiStands()?.map((stand) => stand.quill === number && stand.corner !== null && standTarget(stand)),
    trayMarks(marks, key),
    isRefill(view, number) &&
      at(0, -1.1, square(0.42, { class: "refill", x: -0.48, width: 0.96 }), lettering("new", 0.34, "light")),
  );
}

function inkwells(layout, { seats, sumi }) {
  const all = seats.map((seat, player) => [
    seat.inkwell,
    inkwell(sumi ? "You" : `${player}`, `player-${player}`),
  ]);
  if (sumi) all.push([sumi.inkwell, inkwell("Sumi", "sumi")]);
  return all.map((entry) => {
    const [position, piece] = entry;
    const together = all.filter(([other]) => other === position);
    const aside = (together.indexOf(entry) - (together.length - 1) / 2) * (together.length > 2 ? 0.6 : 0.98);
    return at(...layout.inkwell(position, aside), piece);
  });
}

function reserved({ view, seat, deciding, marks }, open) {
  // Once a reserved tile has been played, its number belongs to the next.
  const ahead = marks.filter(({ opens, index }) => opens || index);
  const tiles = view.seats[seat].reserved.map((face, index) => {
    const key = `reserved ${index + 1}`;
    const name = `Reserved tile ${index + 1}: ${tileName(face)}`;
    const attributes = { viewBox: "-1.3 -1.3 2.6 2.6", role: "group", "aria-label": name };
    return svg(
      "svg",
      attributes,
      tile(face),
      deciding && open.has(key) && frame(key, name, 2.15),
      fixer(key, name, !open.has(key)),
      trayMarks(ahead, key),
    );
  });
  return tiles.length > 0 && [html("span", { class: "faded" }, "Reserved"), tiles];
}

export function drawWheel() {
  const shown = scene();
  const { view } = shown;
  const open = shown.live && !state.fixing ? openTargets() : new Set();
  const layout = state.narrow ? UNROLLED : ROUND;
  byId("wheel").setAttribute("viewBox", layout.viewBox);
  fill(
    "wheel",
    layout.backdrop(view),
    view.wheel.map((_, index) => quill(layout, index + 1, shown, open)),
    inkwells(layout, view),
  );
  fill("reserved", reserved(shown, open));
}

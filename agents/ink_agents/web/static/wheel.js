// The wheel, with its tiles and inkwells, and the player's reserved tiles.

import { byId, fill, html, svg } from "./dom.js";
import { state } from "./game.js";
import { at, cellOffset, inkwell, lettering, square, tile, token } from "./pieces.js";
import { openTargets } from "./selection.js";
import { frame } from "./targets.js";
import { tileName } from "./words.js";

const RADIUS = 3.9;
const POSITIONS = 7;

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

function quill(face, number, { sumi }, open) {
  const [x, y] = onWheel(number, RADIUS);
  const key = `quill ${number}`;
  const marked = sumi?.inkwell === number && face?.cells[sumi.corner]?.bottle;
  const name = `Quill ${number}: ${face ? tileName(face) : "empty"}`;
  const outOfReach = !open.has(key) && [...open].some((other) => other.startsWith("quill"));
  return at(
    x,
    y,
    square(2.2, { class: "tray", ...(!open.has(key) && { role: "img", "aria-label": name }) }),
    face && svg("g", { class: outOfReach ? "out-of-reach" : null }, tile(face)),
    marked && at(...cellOffset(sumi.corner), svg("circle", { class: "sumi-mark", r: 0.43 })),
    at(0, y > 0 ? 1.45 : -1.45, lettering(number, 0.4)),
    open.has(key) && frame(key, name, 2.22),
  );
}

function inkwells({ seats, sumi }) {
  const all = seats.map((seat, player) => [
    seat.inkwell,
    inkwell(sumi ? "You" : `${player}`, `player-${player}`),
  ]);
  if (sumi) all.push([sumi.inkwell, inkwell("Sumi", "sumi")]);
  return all.map((entry) => {
    const [position, piece] = entry;
    const together = all.filter(([other]) => other === position);
    const aside = (together.indexOf(entry) - (together.length - 1) / 2) * (together.length > 2 ? 0.6 : 0.98);
    return at(...onWheel(position, position ? 2.02 : 2.5, aside), piece);
  });
}

function hub(view) {
  if (view.token) return token(view.token);
  return [
    at(0, -0.2, lettering(view.bag_count, 0.8, "quiet")),
    at(0, 0.48, lettering("in the bag", 0.34, "quiet")),
  ];
}

function reserved(faces, open) {
  const tiles = faces.map((face, index) => {
    const key = `reserved ${index + 1}`;
    const name = `Reserved tile ${index + 1}: ${tileName(face)}`;
    const attributes = { viewBox: "-1.2 -1.2 2.4 2.4", role: "group", "aria-label": name };
    return svg("svg", attributes, tile(face), open.has(key) && frame(key, name, 2.15));
  });
  return faces.length > 0 && [html("span", { class: "faded" }, "Reserved"), tiles];
}

export function drawWheel() {
  const { view } = state.position;
  const open = openTargets();
  byId("wheel").setAttribute("viewBox", "-5.1 -4.85 10.2 10.1");
  fill(
    "wheel",
    ring(),
    at(
      ...onWheel(0, RADIUS),
      svg("circle", { class: "objective", r: 0.82 }),
      lettering("START", 0.36, "light"),
    ),
    view.wheel.map((face, index) => quill(face, index + 1, view, open)),
    inkwells(view),
    hub(view),
  );
  fill("reserved", reserved(view.seats[view.player].reserved, open));
}

// The parts of the table that are only looked at: reserves, Sumi, cards, opponents and the log.

import { announce, byId, fill, html, svg } from "./dom.js";
import { state } from "./game.js";
import { laidTiles, viewBoxOf } from "./painting.js";
import { bottle, chip, picture } from "./pieces.js";
import { effectText, effectTitle, sumiStory } from "./words.js";

const bottles = (count, classOf) =>
  html(
    "div",
    { class: "bottles" },
    Array.from({ length: count }, (_, index) => picture(0.8, 1, bottle(1, classOf(index)))),
  );

function reserves({ palette, palette_bottles, wild_bottles, black_bottles }) {
  const reserve = (name, count, note, classOf) =>
    html("div", {}, html("p", {}, `${name} `, html("b", {}, count), " ", note), bottles(count, classOf));
  return [
    reserve("Palette", palette_bottles, [...palette].map(chip), (index) => palette[index % 2]),
    reserve("Wild", wild_bottles, html("span", { class: "faded" }, "any colour"), () => "wild"),
    black_bottles > 0 && html("p", {}, "Black placed ", html("b", {}, black_bottles)),
  ];
}

const sumi = (view) => [
  html(
    "div",
    { class: "row" },
    html("h2", {}, "Sumi"),
    chip(view.sumi.colour),
    bottles(view.last_turn, (turn) => (turn < view.turn ? "spent" : "to-come")),
  ),
  html("p", {}, sumiStory(view)),
];

const card = ({ under, effect, colour }, offered) =>
  html(
    "div",
    { class: `card ${colour} ${effect === offered ? "offered" : ""}` },
    html("h3", {}, html("span", { class: "number" }, under), effectTitle(effect)),
    html("p", {}, effectText(effect)),
  );

const opponent = (seat, player) =>
  html(
    "div",
    { class: "panel" },
    html("h2", {}, `Player ${player} `, [...seat.palette].map(chip)),
    html(
      "p",
      { class: "faded" },
      `${seat.palette_bottles} palette, ${seat.wild_bottles} wild, ${seat.black_bottles} black placed`,
    ),
    svg("svg", { viewBox: viewBoxOf(seat.painting, 0) }, laidTiles(seat.painting)),
  );

const logEntry = ({ turn, who, text }) =>
  html(
    "li",
    { class: who === "Sumi" ? "faded" : null },
    html("span", { class: "turn" }, turn),
    html("span", {}, who.startsWith("Player") && `${who}: `, text),
  );

export function drawTable() {
  const { view, heading, components, log } = state.position;
  const origin = state.game.seed === null ? "From a record" : `Seed ${state.game.seed}`;
  const differs = components.fingerprint !== state.setup.components.fingerprint;
  announce("heading", heading);
  fill(
    "subheading",
    `${origin} · ${components.name} tiles`,
    differs && ` (a new game uses ${state.setup.components.name})`,
  );
  fill("reserves", reserves(view.seats[view.player]));
  fill("sumi", view.sumi && sumi(view));
  fill(
    "cards",
    view.cards.map((each) => card(each, view.effect)),
  );
  fill(
    "opponents",
    view.seats.map((seat, player) => player !== view.player && opponent(seat, player)),
  );
  fill("log", log.map(logEntry));
}

export const scrollLog = () => (byId("log").scrollTop = byId("log").scrollHeight);

// The parts of the table around the painting: the heading, seats, reserves, Sumi and the cards.

import { announce, button, byId, fill, html, svg } from "../base/dom.js";
import { bottle, chip, picture } from "../base/pieces.js";
import { effectText, effectTitle, seatName, sumiStory } from "../base/words.js";
import { scene } from "../model/scene.js";
import { state, update } from "../model/state.js";
import { laidTiles, viewBoxOf } from "./board.js";

const MOST_BOTTLES_DRAWN = 24;

const bottles = (count, classOf) =>
  html(
    "div",
    { class: "bottles" },
    Array.from({ length: Math.min(count, MOST_BOTTLES_DRAWN) }, (_, index) =>
      picture(0.8, 1, bottle(1, classOf(index))),
    ),
  );

function reserves({ palette, palette_bottles, wild_bottles, black_bottles }) {
  const reserve = (name, count, note, classOf) =>
    html("div", {}, html("p", {}, `${name} `, html("b", {}, count), " ", note), bottles(count, classOf));
  return [
    reserve("Palette", palette_bottles, [...palette].map(chip), (index) => palette[index % 2]),
    reserve("Wild", wild_bottles, html("span", { class: "faded" }, "any colour"), () => "wild"),
    black_bottles > 0 && html("p", {}, "Black ", html("b", {}, black_bottles)),
  ];
}

const sumi = (view) => [
  html(
    "div",
    { class: "row" },
    html("h2", {}, "Sumi"),
    view.sumi.colour && chip(view.sumi.colour),
    bottles(view.last_turn, (turn) => (turn < view.turn ? "spent" : "to-come")),
  ),
  html("p", {}, sumiStory(view)),
];

/** A narrow screen shows a card's text only while a tap has given it the focus. */
const card = ({ under, effect, colour }, offered) =>
  html(
    "div",
    { class: `card ${colour} ${under === offered ? "offered" : ""}`, tabindex: -1 },
    html("h3", {}, html("span", { class: "number" }, under), effectTitle(effect)),
    html("p", {}, effectText(effect)),
  );

function seatButton(player, shown) {
  const pinned = state.pinned === player;
  return button(
    `seat ${player}`,
    {
      class: `player-${player}`,
      "aria-current": player === shown,
      "aria-pressed": pinned,
      title: pinned ? "Follow the moves again" : "Keep this painting in view",
      onclick: () => update({ pinned: pinned ? null : player, picked: [], site: null }),
    },
    html("span", {}, seatName(player, state.game.agents)),
    pinned && html("small", {}, "pinned"),
  );
}

const opponent = (seat, player) =>
  html(
    "div",
    { class: "panel" },
    html("h2", {}, `${seatName(player, state.game.agents)} `, [...seat.palette].map(chip)),
    html(
      "p",
      { class: "faded" },
      `${seat.palette_bottles} palette, ${seat.wild_bottles} wild, ${seat.black_bottles} black placed`,
    ),
    svg("svg", { viewBox: viewBoxOf(seat.painting, 0) }, laidTiles(seat.painting)),
  );

export function drawHeading() {
  const { heading, components, view } = state.position;
  const { seed, agents, table } = state.game;
  const differs = !table && components.fingerprint !== state.setup.components.fingerprint;
  const facts = [
    table ? "Real table" : seed === null ? "From a record" : `Seed ${seed}`,
    view.sumi && agents[0],
    `${table ? "assuming " : ""}${components.name} tiles`,
  ];
  announce("heading", heading);
  fill(
    "subheading",
    facts.filter(Boolean).join(" · "),
    differs && ` (a new game uses ${state.setup.components.name})`,
  );
}

export function drawPanels() {
  const { view, seat, live } = scene();
  fill("seats", !view.sumi && view.seats.map((_, player) => seatButton(player, seat)));
  fill("reserves", reserves(view.seats[seat]));
  fill("sumi", view.sumi && sumi(view));
  fill(
    "cards",
    view.cards.map((each) => card(each, live && state.position.offered)),
  );
  fill(
    "opponents",
    view.seats.map((other, player) => player !== seat && opponent(other, player)),
  );
}

/** Magnified, the painting scrolls in its frame. It starts at its middle. */
export function drawZoom() {
  const canvas = byId("canvas");
  byId("zoom").setAttribute("aria-pressed", state.zoomed);
  canvas.classList.toggle("zoomed", state.zoomed);
  canvas.scrollTo(
    (canvas.scrollWidth - canvas.clientWidth) / 2,
    (canvas.scrollHeight - canvas.clientHeight) / 2,
  );
}

/** A magnified painting scrolls to the step that is shown. */
export function revealMark() {
  const mark = state.zoomed && state.line && document.querySelector("#painting .mark:not(.rival)");
  if (mark) mark.scrollIntoView({ block: "nearest", inline: "nearest" });
}

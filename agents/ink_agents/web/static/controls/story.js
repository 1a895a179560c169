// The game so far: the log, and the variations.

import { askFirst, button, byId, fill, html } from "../base/dom.js";
import { countOf, seatName } from "../base/words.js";
import { correct } from "../model/corrections.js";
import { dropVariation, goToVariation } from "../model/game.js";
import { sameMoves, state } from "../model/state.js";
import { departure } from "../model/variations.js";

const corrector = (key, what, attributes) =>
  button(key, { class: "correct", "aria-label": `Correct: ${what}`, ...attributes }, "Correct");

function logEntry({ turn, player, text, move, note, index, answer }) {
  const { view } = state.position;
  return html(
    "li",
    { class: move || answer ? null : "faded" },
    html("span", { class: "turn" }, turn),
    html(
      "span",
      {},
      !view.sumi && html("b", { class: `player-${player}` }, `${seatName(player, state.game.agents)}: `),
      text,
      move?.includes(",") && [" ", html("code", {}, move)],
      note && [" ", html("em", {}, note)],
    ),
    index !== undefined && corrector(`correct ${index}`, text, { onclick: () => correct(index) }),
  );
}

const setupEntry = () =>
  html(
    "li",
    {},
    html("span", { class: "turn" }),
    html("span", {}, `You set up the table. ${state.position.assumption}`),
    corrector("correct start", "the set-up", { "data-opens": "setup-dialog", "data-of": "start" }),
  );

export const drawLog = () => fill("log", state.game.table && setupEntry(), state.position.log.map(logEntry));
export const scrollLog = () => (byId("log").scrollTop = byId("log").scrollHeight);

/** A line is named by the move with which it leaves those before it. */
function variation(line, number, lines) {
  const fork = Math.max(...lines.slice(0, number).map((earlier) => departure(earlier, line)));
  const name = number ? `${number + 1}. “${line[fork]}” at move ${fork + 1}` : "1. The first line";
  return html("option", { value: number }, `${name} (${countOf(line.length, "move")})`);
}

export function drawVariations() {
  const { lines, record } = state.game;
  byId("variations").hidden = lines.length < 2;
  fill("variation", lines.map(variation));
  byId("variation").value = lines.findIndex((line) => sameMoves(line, record.moves));
}

export function connectStory() {
  byId("variation").onchange = ({ target }) => goToVariation(state.game.lines[target.value]);
  askFirst("drop-variation", dropVariation);
}

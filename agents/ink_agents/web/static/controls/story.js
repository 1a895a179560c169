// The game so far: the log, and the variations.

import { button, byId, fill, html } from "../base/dom.js";
import { tilePicture } from "../base/pieces.js";
import { countOf, seatName } from "../base/words.js";
import { correct } from "../model/corrections.js";
import { dropVariation, goToVariation, putBackVariation, seek } from "../model/game.js";
import { sameMoves, state } from "../model/state.js";
import { restFocus } from "./keyboard.js";

const corrector = (key, what, attributes) =>
  !state.game.correcting &&
  button(key, { class: "correct", "aria-label": `Correct: ${what}`, ...attributes }, "Correct");

function logEntry(line, number) {
  const { turn, player, text, move, note, index, cursor, tile, sumi } = line;
  const { game, position, log } = state;
  const isCurrent = line === log.findLast((each) => each.cursor <= game.cursor);
  const words = html(
    "span",
    {},
    !position.view.sumi && html("b", { class: `player-${player}` }, `${seatName(player, game.agents)}: `),
    text,
    !game.table && move?.includes(",") && [" ", html("code", {}, move)],
    note && [" ", html("em", {}, note)],
  );
  return html(
    "li",
    { class: `${player === null ? "faded" : ""} ${cursor > game.cursor ? "later" : ""}` },
    button(
      `log ${number}`,
      // The keys U and N step through the log, so Tab need not stop at each of its lines.
      { class: "told", tabindex: -1, "aria-current": isCurrent, onclick: () => seek(() => cursor) },
      html("span", { class: "turn" }, turn),
      words,
      tile && tilePicture(tile),
    ),
    index !== undefined && corrector(`correct ${index}`, text, { onclick: () => correct(index) }),
    sumi &&
      corrector(`correct bottle ${sumi.index}`, text, {
        onclick: () => correct(sumi.index, { colour: sumi.colour }),
      }),
  );
}

const setupEntry = () =>
  html(
    "li",
    {},
    html(
      "p",
      { class: "told" },
      html("span", { class: "turn" }),
      `You set up the table. ${state.position.assumption}`,
    ),
    corrector("correct start", "the set-up", { "data-opens": "setup-dialog", "data-of": "start" }),
  );

export function drawLog() {
  const { scrollTop } = byId("log");
  fill("log", state.game.table && setupEntry(), state.log.map(logEntry));
  byId("log").scrollTop = scrollTop;
}

/** Brings the current line into view, and moves nothing but the log. */
export function scrollLog() {
  const log = byId("log");
  const line = log.querySelector("[aria-current=true]")?.getBoundingClientRect();
  const { top, bottom } = log.getBoundingClientRect();
  if (line) log.scrollTop += Math.max(0, line.bottom + 2 - bottom) + Math.min(0, line.top - top);
}

function variation({ moves, title }, number) {
  const name = sameMoves(moves, state.game.main) ? "The game itself" : title || "The first line";
  return html("option", { value: number }, `${number + 1}. ${name} (${countOf(moves.length, "move")})`);
}

export function drawVariations() {
  const { lines, record, deleted_lines, correcting } = state.game;
  byId("variations").hidden = Boolean(correcting) || (lines.length < 2 && !deleted_lines);
  byId("drop-variation").disabled = lines.length < 2;
  byId("put-back-variation").hidden = !deleted_lines;
  fill("variation", lines.map(variation));
  byId("variation").value = lines.findIndex(({ moves }) => sameMoves(moves, record.moves));
}

export function connectStory() {
  byId("variation").onchange = ({ target }) => goToVariation(state.game.lines[target.value].moves);
  byId("put-back-variation").onclick = putBackVariation;
  byId("drop-variation").onclick = () => {
    restFocus(); // the button is about to mean another variation
    dropVariation();
  };
}

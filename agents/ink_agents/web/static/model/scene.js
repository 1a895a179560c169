// What the table shows: the game or a step of a line, whose painting, and which moves are marked.

import { state } from "./state.js";

const RIVAL_STEPS = 2; // of the other line at a mistake: enough for a tile and its place

/** Whether the player is to choose a cell or a tile of the painting. */
export const asksForCells = ({ choices }) => choices.some(({ targets }) => /^(cell|tile)/.test(targets[0]));

/** The large board stays with the move just made, unless the next is to be chosen on another painting. */
function shownSeat() {
  const { position, game, pinned, advice, autoplay } = state;
  const { player } = position.view;
  if (advice) return player;
  const watching = autoplay || game.cursor < game.record.moves.length;
  return pinned ?? (!watching && asksForCells(position) ? player : (position.last?.player ?? player));
}

/** A mark has a `step` and a `kind`. Those of the marked line have an `index`, and a line's first `opens` it. */
function marks() {
  const { position, advice, line, frame } = state;
  if (!line) return position.last ? [{ step: position.last, kind: "last" }] : [];
  const kindOf = ({ played }) => (played ? "played" : "advised");
  if (frame !== null) return [{ step: line.steps[frame], kind: kindOf(line) }];
  const rivals = advice.mistake ? advice.lines.filter((other) => other !== line) : [];
  return [
    ...rivals.flatMap((rival) =>
      rival.steps
        .slice(0, RIVAL_STEPS)
        .map((step, index) => ({ step, kind: `${kindOf(rival)} rival`, opens: !index })),
    ),
    ...line.steps.map((step, index) => ({ step, kind: kindOf(line), opens: !index, index })),
  ];
}

/** The scene is `live` when it is the game itself, in which moves can be chosen. */
export function scene() {
  const live = state.frame === null;
  const { view, areas } = live ? state.position : state.line.steps[state.frame];
  const seat = shownSeat();
  const deciding = live && seat === view.player && !state.fixing;
  return { view, areas: areas[seat], seat, live, deciding, marks: marks() };
}

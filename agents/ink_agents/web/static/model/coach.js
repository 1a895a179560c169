// Hints and the review. Neither holds up the game while the server thinks.

import { ask } from "../base/api.js";
import { departureFrom, play, show, travel, upTo } from "./game.js";
import { after } from "./places.js";
import { compiled } from "./startup.js";
import { isToMove, showing, state, update } from "./state.js";

export const putAway = () => update({ advice: null, thinking: null, ...showing(null) });

/** Asking again puts the hint away. */
export async function askForHint() {
  if (state.busy || state.autoplay || !isToMove()) return;
  if (state.thinking || (state.advice && !state.advice.mistake)) return putAway();
  const token = {};
  const awaited = () => state.thinking === token;
  update({ thinking: token, advice: null, error: "", logOpen: false, line: null, frame: null, fixing: null });
  try {
    await compiled("hints");
    const advice = awaited() && (await ask("hint", upTo(state.game)));
    if (awaited()) update({ advice, thinking: null, ...showing(advice.lines[0]) });
  } catch (error) {
    if (awaited()) update({ error: error.message, thinking: null });
  }
}

/** Shows the table after a later or an earlier step of the line. Before the first comes the whole line. */
export function stepLine(by) {
  const frame = (state.frame ?? -1) + by;
  if (frame < 0) update(showing(state.line));
  else if (frame < state.line.steps.length) update({ frame, picked: [], site: null });
}

/** Plays the marked line up to and including the step with index `last`. */
export const playLine = (last) => play(...state.line.steps.slice(0, last + 1).map(({ move }) => move));

export function canReview() {
  const { record, correcting } = state.game;
  return record.players === 1 && !correcting && state.log.some(({ move }) => move);
}

export async function openReview() {
  const { id, record, table } = state.game;
  const review = { moves: record.moves, analysis: null };
  putAway();
  update({ review, error: "", autoplay: null, logOpen: false });
  try {
    await compiled("review");
    const analysis = state.review === review && (await ask("review", { id, record, table }));
    if (state.review === review) update({ review: { ...review, analysis } });
  } catch (error) {
    if (state.review === review) update({ error: error.message, review: null });
  }
}

export function closeReview() {
  if (state.advice?.mistake) putAway();
  update({ review: null });
}

/** Goes to the reviewed game after `cursor` moves. With a `mistake`, it is marked beside the better line. */
export function revisit(cursor, mistake = null) {
  const { moves } = state.review;
  travel((game) => {
    const needed = moves.slice(0, mistake ? cursor + 1 : cursor);
    const there = after(game, departureFrom(needed) === null ? needed : moves, cursor);
    return show(there, { advice: mistake && { lines: mistake.lines, mistake }, logOpen: false });
  });
}

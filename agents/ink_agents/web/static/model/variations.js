// A game keeps each line that was played in it. No line is the beginning of another.

import { sameMoves, startsWith } from "./state.js";

const ABOUT_THE_MOVES = ["agent", "agents", "winners", "bottles_left", "exploration", "probabilities"];

export function including(lines, moves) {
  if (lines.some((line) => startsWith(line, moves))) return lines;
  const index = lines.findIndex((line) => startsWith(moves, line));
  return index < 0 ? [...lines, moves] : lines.with(index, moves);
}

/** The game on a line that begins with `moves`: the present one if it does, or another, or a new one. */
export function withMoves(game, moves) {
  const lines = including(game.lines, moves);
  const line = [game.record.moves, ...lines].find((each) => startsWith(each, moves));
  return { ...game, lines, record: { ...game.record, moves: line } };
}

/** After how many moves `line` leaves `moves`; null if it holds them all. */
export function departure(line, moves) {
  const index = moves?.findIndex((move, at) => move !== line[at]) ?? -1;
  return index < 0 ? null : index;
}

/** The line that stands for the game: the one last played, unless that is a try at another. */
export const mainLine = ({ record, original }) =>
  departure(record.moves, original) === null ? record.moves : original;

/** The notes of the record that was opened, less those about its moves if the moves have changed. */
export function trueNotes({ record, notes, original }) {
  const changed = original && !sameMoves(record.moves, original);
  return Object.fromEntries(
    Object.entries(notes).filter(([key]) => !(changed && ABOUT_THE_MOVES.includes(key))),
  );
}

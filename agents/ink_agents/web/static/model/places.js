// Where this tab stands in its game. The games themselves are on the server.

import { attempt, recall, remember } from "../base/storage.js";
import { startsWith } from "./state.js";

const TAB = "ink-tab";

export const placeOf = ({ id, record, cursor, correcting }) => ({
  id,
  moves: record.moves,
  cursor,
  correcting,
});

export const markTab = (game) => remember("sessionStorage", TAB, JSON.stringify(placeOf(game)));
export const tabsPlace = () => attempt(() => JSON.parse(recall("sessionStorage", TAB)));

/** The game after `cursor` of `moves`. It stays on its present line if that begins with them. */
export function after(game, moves, cursor = moves.length) {
  const line = startsWith(game.record.moves, moves) ? game.record.moves : moves;
  return { ...game, record: { ...game.record, moves: line }, cursor };
}

/** After how many moves `line` leaves `moves`; null if it holds them all. */
export function departure(line, moves) {
  const index = moves.findIndex((move, at) => move !== line[at]);
  return index < 0 ? null : index;
}

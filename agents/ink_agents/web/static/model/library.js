// The list of games. Each has a key of its own, and saving only adds lines, so no tab undoes another's work.

import { sameMoves, startsWith } from "./state.js";
import { attempt, isKept, keys, ofTab, parse, read, remove, write } from "./storage.js";
import { including, withMoves } from "./variations.js";

const PREFIX = "ink-game:";
const FORMAT = 2;
const TAB = "ink-tab"; // which game this tab shows, and where in it
const SINGLE_GAME = "ink-game"; // format 1 kept one game, under this key in both stores

const isLine = (moves) => Array.isArray(moves) && moves.every((move) => typeof move === "string");
const isPlace = (moves, cursor) => isLine(moves) && Number.isInteger(cursor) && cursor <= moves.length;

/** `game` with all that it may leave out. */
export function whole(game) {
  const full = { cursor: 0, seed: null, agents: [], notes: {}, original: null, table: false, ...game };
  const lines = [full.original ?? [], full.record.moves].reduce(including, game.lines ?? []);
  return { ...full, lines };
}

function gameIn(text, format) {
  const game = attempt(() => whole(parse(text, format)));
  const isSound = game && isPlace(game.record.moves, game.cursor) && game.lines.every(isLine);
  return isSound && game.notes && Array.isArray(game.agents) ? game : null;
}

/** `game` is null if the text is damaged or of a newer format. `date` tells its last move, `used` its last use. */
function entry(id) {
  const text = read(PREFIX + id);
  if (text === null) return null;
  const { date = 0, used = 0, ...game } = gameIn(text, FORMAT) ?? {};
  return { id, text, date, used, game: game.record ? { ...game, id } : null };
}

/** The one used last comes first. */
export const entries = () =>
  keys()
    .flatMap((key) => (key.startsWith(PREFIX) && entry(key.slice(PREFIX.length))) || [])
    .sort((one, other) => other.used - one.used);

export const forget = (id) => remove(PREFIX + id);
export const putBack = ({ id, text }) => write(PREFIX + id, text);
export const holdsUnkeptMoves = () =>
  entries().some(({ id, game }) => !isKept(PREFIX + id) && game?.lines[0].length);

/** A game that is opened again keeps its place in the list. */
export function idFor({ record, notes, table }) {
  const start = (game) => JSON.stringify([{ ...game.record, moves: [] }, game.notes, game.table]);
  const wanted = start({ record, notes, table });
  const holds = ({ game }) =>
    game?.lines.some((line) => startsWith(line, record.moves)) && start(game) === wanted;
  return (record.moves.length && entries().find(holds)?.id) || crypto.randomUUID();
}

function store({ id, ...game }, dropped) {
  const stored = entry(id);
  const others = stored?.game?.lines.filter((line) => !dropped || !sameMoves(line, dropped)) ?? [];
  const lines = game.lines.reduce(including, others);
  const used = Date.now();
  const date = JSON.stringify(lines) === JSON.stringify(stored?.game?.lines) ? stored.date : used;
  write(PREFIX + id, JSON.stringify({ format: FORMAT, ...game, lines, date, used }));
  return { ...game, id, lines };
}

export const markTab = ({ id, record, cursor }) =>
  ofTab.write(TAB, { format: FORMAT, id, moves: record.moves, cursor });

/** The game with the lines that other tabs have added. Only the line `dropped` is given up. */
export const save = (game, dropped = null) => longest(store(game, dropped));

function longest(game) {
  const moves = game.lines.find((line) => startsWith(line, game.record.moves));
  return { ...game, record: { ...game.record, moves } };
}

/** Lists a text that cannot be read, so that it can be downloaded. */
export function keepAside(text) {
  const id = entries().find((each) => each.text === text)?.id ?? crypto.randomUUID();
  putBack({ id, text });
  return id;
}

/** Moves a game of format 1 into the list, and tells where it stood. */
function moveIn(name) {
  const text = attempt(() => window[name].getItem(SINGLE_GAME));
  if (!text) return null;
  const game = gameIn(text, 1);
  const id = game ? store({ ...game, id: idFor(game) }).id : keepAside(text);
  if (isKept(PREFIX + id)) window[name].removeItem(SINGLE_GAME);
  return { id, moves: game?.record.moves, cursor: game?.cursor };
}

/** The entry to begin with: this tab's own, or else the one used last. */
export function restore() {
  const [own, latest] = ["sessionStorage", "localStorage"].map(moveIn);
  const { id, moves, cursor } = own ?? ofTab.read(TAB, FORMAT) ?? latest ?? {};
  const found = entry(id);
  if (!found?.game || !isPlace(moves, cursor)) return found ?? entries()[0];
  return { ...found, game: longest({ ...withMoves(found.game, moves), cursor }) };
}

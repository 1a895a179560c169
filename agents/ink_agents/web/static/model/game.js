// Everything that changes the game on the table.

import { ask } from "../base/api.js";
import { gesture } from "./gestures.js";
import { isOver, laying, sameMoves, showing, startsWith, state, update } from "./state.js";
import { save } from "./storage.js";

const AGENT_PAUSE_MS = 450;
const ABOUT_THE_MOVES = ["agent", "agents", "winners", "bottles_left", "exploration", "probabilities"];

export const played = ({ record, cursor }) => ({ ...record, moves: record.moves.slice(0, cursor) });
export const withMoves = (game, moves) => ({ ...game, record: { ...game.record, moves } });

/** The notes of the record that was opened, less those about its moves if the moves have changed. */
export function trueNotes({ record, notes, original }) {
  const changed = original && !sameMoves(record.moves, original);
  return Object.fromEntries(
    Object.entries(notes).filter(([key]) => !(changed && ABOUT_THE_MOVES.includes(key))),
  );
}

let queue = Promise.resolve();
let waiting = 0;

/** Runs tasks that change the game one after another, and shows what goes wrong. */
export function enqueue(task) {
  waiting += 1;
  update({ busy: true, error: "" });
  queue = queue
    .then(task)
    .catch((error) => update({ error: error.message, autoplay: null }))
    .finally(() => {
      waiting -= 1;
      update({ busy: waiting > 0 });
    });
  return queue;
}

/** Puts `game` on the table, with any `advice` about it. Nothing changes if the request fails or is aborted. */
export async function show(game, { advice = null, signal, saved = true, ...changes } = {}) {
  const position = await ask("position", { record: played(game) }, signal);
  if (saved) save(game);
  const fresh = {
    orientation: 0,
    pointed: null,
    thinking: null,
    ...showing(advice?.lines[0] ?? null, position),
  };
  const recorded = !advice && laying(game.record.moves[game.cursor], position);
  update({ game, position, advice, ...fresh, ...recorded, ...changes });
}

/** Shows another game than the present one. */
export function begin(game, options) {
  const blank = { cursor: 0, seed: null, agents: [], notes: {}, original: null };
  return show({ ...blank, ...game }, { review: null, pinned: null, zoomed: false, ...options });
}

/** What is left of the marked line, if `moves` follow it. */
function adviceAfter(moves) {
  const { line } = state;
  const advised = line?.steps.map(({ move }) => move) ?? [];
  if (advised.length <= moves.length || !startsWith(advised, moves)) return null;
  const steps = line.steps.slice(moves.length);
  return { lines: [{ ...line, steps, title: steps[0].text, outcome: "The line goes on" }] };
}

function advance(moves) {
  const { record, cursor } = state.game;
  const followsRecord = startsWith(record.moves.slice(cursor), moves);
  const game = followsRecord
    ? state.game
    : withMoves(state.game, [...record.moves.slice(0, cursor), ...moves]);
  return show({ ...game, cursor: cursor + moves.length }, { advice: adviceAfter(moves) });
}

export function play(...moves) {
  // A click that was meant for the old position must not become a move in the new one.
  if (!state.busy && !state.autoplay && !gesture.echo) enqueue(() => advance(moves));
}

/** `destination` maps the present number of moves to the one to show. */
export function seek(destination) {
  state.autoplay = null;
  enqueue(() => {
    const cursor = Math.max(0, Math.min(destination(state.game.cursor), state.game.record.moves.length));
    return cursor === state.game.cursor || show({ ...state.game, cursor });
  });
}

export const undo = () => seek((cursor) => cursor - 1);
export const forward = () => seek((cursor) => cursor + 1);

/** The number of moves after which the game on the table leaves `moves`; null if it holds them all. */
export function departureFrom(moves) {
  const index = moves?.findIndex((move, at) => move !== state.game.record.moves[at]) ?? -1;
  return index < 0 ? null : index;
}

export function backToOriginal() {
  state.autoplay = null;
  enqueue(() => {
    const { original, cursor } = state.game;
    return show({ ...withMoves(state.game, original), cursor: departureFrom(original) ?? cursor });
  });
}

export async function letAgentPlay(agent) {
  const run = {};
  const running = () => state.autoplay === run;
  update({ autoplay: run, error: "", advice: null, thinking: null, ...showing(null) });
  await queue;
  try {
    while (running() && !isOver()) {
      const pause = new Promise((resolve) => setTimeout(resolve, AGENT_PAUSE_MS));
      const { move } = await ask("agent", { agent, record: played(state.game) });
      if (running()) await enqueue(() => advance([move]));
      await pause;
    }
  } catch (error) {
    update({ error: error.message });
  }
  if (running()) update({ autoplay: null });
}

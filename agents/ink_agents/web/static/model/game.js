// Everything that changes the game on the table.

import { Refusal, ask } from "../base/api.js";
import { gesture } from "./gestures.js";
import { idFor, markTab, save, whole } from "./library.js";
import { isToMove, laying, sameMoves, showing, startsWith, state, update } from "./state.js";
import { departure, trueNotes, withMoves } from "./variations.js";

const AGENT_PAUSE_MS = 450;

export const played = ({ record, cursor }) => ({ ...record, moves: record.moves.slice(0, cursor) });

/** The position on the table, as the server is asked about it. */
export const upTo = (game) => ({ record: played(game), table: game.table });

let queue = Promise.resolve();
let waiting = 0;

/** Runs tasks that change the game one after another, and shows what goes wrong. */
export function enqueue(task) {
  waiting += 1;
  update({ busy: true, error: "" });
  queue = queue
    .then(task)
    .catch((error) => update({ error: error.message, refusal: error instanceof Refusal, autoplay: null }))
    .finally(() => {
      waiting -= 1;
      update({ busy: waiting > 0 });
    });
  return queue;
}

/** Puts `game` on the table, with any `advice` about it. Nothing changes if the request fails or is aborted. */
export async function show(wanted, { advice = null, signal, saved = true, dropped, ...changes } = {}) {
  const position = await ask("position", upTo(wanted), signal);
  const game = saved ? save(wanted, dropped) : wanted;
  markTab(game);
  const fresh = {
    orientation: 0,
    pointed: null,
    thinking: null,
    refusal: false,
    correcting: null,
    ...showing(advice?.lines[0] ?? null, position),
  };
  const recorded = !advice && laying(game.record.moves[game.cursor], position);
  update({ game, position, advice, ...fresh, ...recorded, ...changes });
}

/** Shows another game than the present one, which stays in the list. */
export function begin(given, options) {
  const game = whole(given);
  return show(
    { ...game, id: game.id ?? idFor(game) },
    { review: null, pinned: null, zoomed: false, logOpen: false, ...options },
  );
}

/** What is left of the marked line, if `moves` follow it. */
function adviceAfter(moves) {
  const { line } = state;
  const advised = line?.steps.map(({ move }) => move) ?? [];
  if (advised.length <= moves.length || !startsWith(advised, moves)) return null;
  const steps = line.steps.slice(moves.length);
  return { lines: [{ ...line, steps, title: steps[0].text, outcome: "The line goes on" }] };
}

/** The entries of `record`, and then those of the old line that still fit. One that does not is corrected next. */
export async function mended(record, correcting) {
  const { moves, index, cause } = await ask("mend", { record, old: correcting.old, index: correcting.index });
  return { moves, correcting: cause && { ...correcting, index, cause } };
}

async function advance(added) {
  const record = played(state.game);
  record.moves.push(...added);
  const { moves, correcting } = state.correcting ? await mended(record, state.correcting) : record;
  const advice = state.correcting ? null : adviceAfter(added);
  return show(
    { ...withMoves(state.game, moves), cursor: moves.length },
    { advice, correcting: correcting ?? null },
  );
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
export const departureFrom = (moves) => departure(state.game.record.moves, moves);

export function goToVariation(line) {
  state.autoplay = null;
  enqueue(() => show({ ...withMoves(state.game, line), cursor: line.length }));
}

/** Deletes the line on the table, and goes to where it left the nearest other. */
export function dropVariation() {
  const dropped = state.game.record.moves;
  state.autoplay = null;
  enqueue(() => {
    const { record, original } = state.game;
    const lines = state.game.lines.filter((line) => !sameMoves(line, dropped));
    const [moves] = lines.toSorted((one, other) => departure(other, dropped) - departure(one, dropped));
    const isKept = !original || lines.some((line) => startsWith(line, original));
    // The notes about the moves went with the original.
    const others = isKept ? {} : { original: null, notes: trueNotes({ ...state.game, record: { moves } }) };
    const game = { ...state.game, ...others, lines, record: { ...record, moves } };
    return moves && show({ ...game, cursor: departure(moves, dropped) }, { dropped, review: null });
  });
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
    while (running() && isToMove()) {
      const pause = new Promise((resolve) => setTimeout(resolve, AGENT_PAUSE_MS));
      const { move } = await ask("agent", { agent, ...upTo(state.game) });
      if (running()) await enqueue(() => advance([move]));
      await pause;
    }
  } catch (error) {
    update({ error: error.message });
  }
  if (running()) update({ autoplay: null });
}

// Everything that changes the game on the table. A change is shown only once the server has kept it.

import { Refusal, Stale, ask } from "../base/api.js";
import { gesture } from "./gestures.js";
import { after, departure, markTab, placeOf } from "./places.js";
import { isToMove, laying, sameMoves, showing, startsWith, state, update } from "./state.js";

const AGENT_PAUSE_MS = 450;

export const played = ({ record, cursor }) => ({ ...record, moves: record.moves.slice(0, cursor) });

/** The position on the table, as the server is asked about it. */
export const upTo = (game) => ({ id: game.id, record: played(game), table: game.table });

let queue = Promise.resolve();
let waiting = 0;

async function recover(error) {
  if (error instanceof Stale && state.game) await takeUp(placeOf(state.game)).catch(() => {});
  update({ error: error.message, refusal: error instanceof Refusal, autoplay: null });
}

/** Runs tasks that change the game one after another, and shows what goes wrong. */
export function enqueue(task) {
  waiting += 1;
  update({ busy: true, error: "" });
  queue = queue
    .then(task)
    .catch(recover)
    .finally(() => {
      waiting -= 1;
      update({ busy: waiting > 0 });
    });
  return queue;
}

/** The log of the whole line, which goes on past the position when the player has stepped back. */
async function logOf({ id, record, cursor, table, correcting }, position, signal) {
  if (correcting || cursor === record.moves.length) return position.log;
  const shown = state.game;
  const isKnown = shown?.id === id && !shown.correcting && sameMoves(shown.record.moves, record.moves);
  return isKnown ? state.log : (await ask("log", { record, table }, signal)).log;
}

/**
 * Puts `wanted` on the table, with any `advice` about it. Nothing changes if a request fails or is aborted.
 * `step` is what the server is told beside the new place, or null if it has the place already.
 */
export async function show(wanted, { advice = null, signal, step = {}, ...changes } = {}) {
  const position = await ask("position", upTo(wanted), signal);
  const game = step ? await ask("keep", { ...placeOf(wanted), ...step }, signal) : wanted;
  const log = await logOf(game, position, signal);
  markTab(game);
  const fresh = {
    orientation: 0,
    pointed: null,
    thinking: null,
    refusal: false,
    ...showing(advice?.lines[0] ?? null, position),
  };
  const recorded = !advice && laying(game.record.moves[game.cursor], position);
  update({ game, position, log, advice, ...fresh, ...recorded, ...changes });
}

/** Shows another game than the present one, which stays in the list. */
export const begin = (game, options) =>
  show(game, { review: null, pinned: null, zoomed: false, logOpen: false, ...options });

/**
 * Shows the game at `place`. Without one, or if it cannot be opened, it shows the game used last, or else deals
 * one. Resolves to whether there was a game.
 */
export async function takeUp(place) {
  let error = "";
  for (const wanted of place ? [place, {}] : [{}]) {
    try {
      const { game } = await ask("take_up", wanted);
      if (game) return await begin(game, { step: null, error }).then(() => true);
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      if (!(refusal instanceof Stale))
        error = `The saved game cannot be opened: ${refusal.message}. You can download it under “Games”.`;
    }
  }
  await begin(await ask("deal", { level: state.setup.levels[0].name }), { step: null, error });
  return Boolean(error);
}

/** A tab that comes back into view goes on where another tab, or another device, has played on to. */
export async function catchUp() {
  const { game: mine } = state;
  if (state.busy || state.autoplay || mine.correcting || mine.cursor < mine.record.moves.length) return;
  const { game } = await ask("take_up", { id: mine.id }).catch(() => ({}));
  if (game && JSON.stringify(game.lines) !== JSON.stringify(mine.lines))
    enqueue(() => state.game === mine && show(game, { step: null, review: null }));
}

/** What is left of the marked line, if `moves` follow it. */
function adviceAfter(moves) {
  const { line } = state;
  const advised = line?.steps.map(({ move }) => move) ?? [];
  if (advised.length <= moves.length || !startsWith(advised, moves)) return null;
  const steps = line.steps.slice(moves.length);
  return { lines: [{ ...line, steps, later: null, title: steps[0].text, outcome: "The line goes on" }] };
}

/**
 * In a correction, the entries of the old line follow while they fit. One that does not is corrected next, or is
 * left out if nothing is `added`.
 */
async function advance(added) {
  const { game } = state;
  const base = played(game).moves;
  const record = { ...game.record, moves: [...base, ...added] };
  if (!game.correcting)
    return show(after(game, record.moves), { step: { base }, advice: adviceAfter(added) });
  const { old, index, before } = game.correcting;
  const { moves, ...misfit } = await ask("mend", { record, old, index, leave_out: !added.length });
  const correcting = misfit.cause ? { ...misfit, old, before } : null;
  return show({ ...after(game, moves), correcting }, { step: { base, main: moves }, review: null });
}

export function play(...moves) {
  // A click that was meant for the old position must not become a move in the new one.
  if (!state.busy && !state.autoplay && !gesture.echo) enqueue(() => advance(moves));
}

/** Runs `task`, which goes elsewhere in the game. That would end a correction, so it has to wait for one. */
export function travel(task) {
  state.autoplay = null;
  enqueue(() => state.game.correcting || task(state.game));
}

/** `destination` maps the present number of moves to the one to show. */
export const seek = (destination) =>
  travel((game) => {
    const cursor = Math.max(0, Math.min(destination(game.cursor), game.record.moves.length));
    return cursor === game.cursor || show({ ...game, cursor });
  });

export const undo = () => seek((cursor) => cursor - 1);
export const forward = () => seek((cursor) => cursor + 1);

/** The number of moves after which the game on the table leaves `moves`; null if it holds them all. */
export const departureFrom = (moves) => departure(state.game.record.moves, moves);

export const goToVariation = (moves) => travel((game) => show(after(game, moves)));

/** Deletes the line on the table, and goes to where it left the nearest other. */
export const dropVariation = () =>
  travel(async (game) => show(await ask("delete_line", placeOf(game)), { step: null, review: null }));

export const putBackVariation = () =>
  travel(async ({ id }) => show(await ask("put_back_line", { id }), { step: null, review: null }));

export const backToOriginal = () =>
  travel((game) => show(after(game, game.main, Math.min(game.cursor, departureFrom(game.main) ?? Infinity))));

/** Begins the game that the server answers to this request. */
export function dealFrom(path, question) {
  state.autoplay = null;
  enqueue(async () => begin(await ask(path, question), { step: null }));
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

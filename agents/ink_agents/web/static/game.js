// The state of the page, and everything that changes it.

import { ask } from "./api.js";
import { save } from "./storage.js";

const AGENT_PAUSE_MS = 450;

export const state = {
  setup: null,
  game: null, // { record, cursor, seed }: the moves past the cursor are those that Next steps through
  position: null,
  busy: false,
  thinking: false,
  autoplay: null, // a token for the agent's run, while there is one
  error: "",
  hints: null,
  shownHint: null,
  picked: [], // the targets clicked so far for the next move
  orientation: 0,
  site: null, // where the tile in hand is previewed
};

const listeners = [];
export const onChange = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

const played = ({ record, cursor }) => ({ ...record, moves: record.moves.slice(0, cursor) });

let queue = Promise.resolve();
let waiting = 0;

/** Runs tasks that talk to the server one after another, and shows what goes wrong. */
export function enqueue(task) {
  waiting += 1;
  update({ busy: true, error: "" });
  queue = queue
    .then(task)
    .catch((error) => update({ error: error.message, autoplay: null }))
    .finally(() => {
      waiting -= 1;
      update({ busy: waiting > 0, thinking: false });
    });
  return queue;
}

export async function show(game) {
  const position = await ask("position", { record: played(game) });
  save(game);
  update({ game, position, hints: null, shownHint: null, picked: [], orientation: 0, site: null });
}

function advance(moves) {
  const { record, cursor } = state.game;
  const followsRecord = moves.every((move, index) => record.moves[cursor + index] === move);
  const line = followsRecord ? record.moves : [...record.moves.slice(0, cursor), ...moves];
  return show({ ...state.game, record: { ...record, moves: line }, cursor: cursor + moves.length });
}

export function play(...moves) {
  // A second click on the old position must not become a move in the new one.
  if (!state.busy && !state.autoplay) enqueue(() => advance(moves));
}

/** `destination` maps the present number of moves to the one to show. */
export function seek(destination) {
  state.autoplay = null;
  enqueue(() => {
    const cursor = Math.max(0, Math.min(destination(state.game.cursor), state.game.record.moves.length));
    return cursor === state.game.cursor || show({ ...state.game, cursor });
  });
}

export const isOver = () => state.position.view.phase === "over";

export function askForHint() {
  if (state.busy || state.autoplay || isOver()) return;
  if (state.hints) return update({ hints: null, shownHint: null }); // asking again puts them away
  state.thinking = true;
  enqueue(async () => {
    const { hints } = await ask("hint", { record: played(state.game) });
    update({ hints, shownHint: hints[0], site: null, picked: [] });
  });
}

export async function letAgentPlay(agent) {
  const run = {};
  const running = () => state.autoplay === run;
  update({ autoplay: run });
  while (running() && !isOver()) {
    const pause = new Promise((resolve) => setTimeout(resolve, AGENT_PAUSE_MS));
    await enqueue(async () => {
      const { move } = await ask("agent", { agent, record: played(state.game) });
      if (running()) await advance([move]);
    });
    await pause;
  }
  if (running()) update({ autoplay: null });
}

// The state of the page. It changes only through `update`.

export const state = {
  setup: null,
  pending: [], // what the server is still compiling
  // { id, record, cursor, lines, main, correcting, seed, agents, table }, as the server gives it. The record has
  // one of the `lines`, and Next steps through its moves past the cursor. `main` holds the moves of the line that
  // stands for the game. At a real `table`, what was revealed stands among the moves, and `correcting` tells
  // which entry of an old line the next one replaces.
  game: null,
  log: [], // of the whole line
  position: null,
  onScreen: null, // the position that has been painted
  busy: false,
  error: "",
  refusal: false, // whether the server refused the last move
  autoplay: null, // a token for the agent's run, while there is one

  picked: [], // the targets clicked so far for the next move
  fixing: null, // the place of a tile that may have been entered wrongly, or "any"
  orientation: 0,
  site: null, // where the tile in hand is previewed
  pointed: null, // the choice whose button has the pointer or the focus

  thinking: null, // a token for the hint that is awaited
  advice: null, // { lines, mistake }: a hint, or a mistake beside the better line
  line: null, // the one of those lines that is marked on the table
  frame: null, // the index of the step of that line that is shown instead of the game
  review: null, // { moves, analysis }, in which the analysis is null until it has come

  pinned: null, // the seat that the large board stays on
  narrow: false,
  zoomed: false,
  logOpen: false,
};

const listeners = [];
export const onChange = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

export const isOver = () => state.position.view.phase === "over";

/** Whether the player has a move to choose, and not a question to answer. */
export const isToMove = () => !isOver() && !state.position.question;

export const startsWith = (moves, prefix) => prefix.every((move, index) => moves[index] === move);
export const sameMoves = (some, others) => some.length === others.length && startsWith(some, others);

/** If `move` places the tile in hand, the changes that turn the tile and preview it so. */
export function laying(move, { placing }) {
  for (const [site, placements] of Object.entries(placing?.sites ?? {})) {
    for (const [orientation, placement] of Object.entries(placements)) {
      if (placement.move === move) return { site, orientation: Number(orientation) };
    }
  }
  return {};
}

/** The changes that mark `line` on the table, or none. */
export const showing = (line, position = state.position) => ({
  line,
  frame: null,
  picked: [],
  fixing: null,
  site: null,
  ...laying(line?.steps[0].move, position),
});

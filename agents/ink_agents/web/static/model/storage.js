// Keeps the game across a reload: each tab has its own, and a new tab takes up the latest.

const KEY = "ink-game";
const FORMAT = 1; // `agents`, `notes` and `original` may be absent
const STORES = ["sessionStorage", "localStorage"];

export function save(game) {
  for (const store of STORES) {
    try {
      window[store].setItem(KEY, JSON.stringify({ format: FORMAT, ...game }));
    } catch {
      // With storage switched off or full, the game still plays.
    }
  }
}

function stored(store) {
  try {
    return window[store].getItem(KEY);
  } catch {
    return null;
  }
}

export const holdsSomething = () => STORES.some(stored);

export function restore() {
  for (const store of STORES) {
    try {
      const { format, ...game } = JSON.parse(stored(store));
      if (format === FORMAT && Number.isInteger(game.cursor) && game.cursor <= game.record.moves.length)
        return game;
    } catch {
      // Nothing usable there.
    }
  }
  return null;
}

// Keeps the game across a reload: each tab has its own, and a new tab takes up the latest.

const KEY = "ink-game";
const FORMAT = 1;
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

export function restore() {
  for (const store of STORES) {
    try {
      const { format, record, cursor, seed } = JSON.parse(window[store].getItem(KEY));
      if (format === FORMAT && Number.isInteger(cursor) && cursor <= record.moves.length) {
        return { record, cursor, seed };
      }
    } catch {
      // Nothing usable there.
    }
  }
  return null;
}

// Releases before 0.4.0 kept games in the browser. They move to the server, and only then leave the browser.

import { Refusal, ask, upload } from "../base/api.js";
import { attempt, recall } from "../base/storage.js";

const SINGLE_GAME = "ink-game"; // the earliest releases kept one game, in both stores
const SETUP = "ink-setup";

const isOld = (key) => key === "ink-tiles" || key === SINGLE_GAME || key.startsWith("ink-game:");

async function moveSetup() {
  const draft = attempt(() => JSON.parse(recall("sessionStorage", SETUP)).draft);
  if (draft?.painting?.length || draft?.under_way) await ask("sketch", { draft, keep: true });
  attempt(() => sessionStorage.removeItem(SETUP));
}

/**
 * Resolves to the `places` in the single game of the earliest releases, by store, and to the `problem` for
 * which something has had to stay in the browser until the next visit.
 */
export async function moveIn() {
  const places = {};
  let problem = "";
  for (const store of ["localStorage", "sessionStorage"]) {
    for (const key of (attempt(() => Object.keys(window[store])) ?? []).filter(isOld)) {
      const text = recall(store, key);
      if (text === null) continue; // another tab has just moved it
      try {
        const moved = await upload("move_in", text, { key });
        // A tab of the earlier release may still be open, and may have saved again meanwhile.
        if (recall(store, key) === text) window[store].removeItem(key);
        if (key === SINGLE_GAME) places[store] = moved;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        problem = `Some of what this browser had saved stays there for now: ${error.message}.`;
      }
    }
  }
  await moveSetup().catch(() => {}); // it stays in the tab if the server cannot take it
  return { places, problem };
}

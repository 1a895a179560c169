// The first game on the table, and the wait for what the server compiles.

import { ask } from "../base/api.js";
import { catchUp, takeUp } from "./game.js";
import { moveIn } from "./moving-in.js";
import { tabsPlace } from "./places.js";
import { state, update } from "./state.js";

const POLL_MS = 500;

/** Resolves once the server has compiled `stage`. */
export async function compiled(stage) {
  for (;;) {
    const { pending } = await ask("pending");
    if (pending.length !== state.pending.length) update({ pending });
    if (!pending.includes(stage)) return;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** Takes up this tab's game, or else the one used last. Resolves to whether this is a first visit. */
export async function takeUpGame() {
  await compiled("rules");
  compiled("review").catch(() => {}); // the last stage: this keeps `pending` up to date
  const { places, problem } = await moveIn();
  const wasThere = await takeUp(places.sessionStorage ?? tabsPlace() ?? places.localStorage);
  if (problem) update({ error: problem });
  window.onfocus = document.onvisibilitychange = () => document.hidden || catchUp();
  return !wasThere;
}

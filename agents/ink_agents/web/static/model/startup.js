// The first game on the table, and the wait for what the server compiles.

import { Refusal, ask } from "../base/api.js";
import { begin } from "./game.js";
import { state, update } from "./state.js";
import { holdsSomething, restore } from "./storage.js";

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

/** Takes up the saved game, or deals one. Resolves to whether this is a first visit. */
export async function takeUpGame() {
  await compiled("rules");
  compiled("review").catch(() => {}); // the last stage: this keeps `pending` up to date
  const [saved, firstVisit] = [restore(), !holdsSomething()];
  let cause = "it is damaged, or from a newer version";
  try {
    if (saved) return await begin(saved);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    cause = error.message;
  }
  const error = firstVisit
    ? ""
    : `The saved game cannot be opened, and your first move will replace it: ${cause}`;
  await begin(await ask("deal", { level: state.setup.levels[0].name }), { saved: firstVisit, error });
  return firstVisit;
}

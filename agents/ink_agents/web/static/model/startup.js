// The first game on the table, and the wait for what the server compiles.

import { Refusal, ask } from "../base/api.js";
import { begin } from "./game.js";
import { entries, restore } from "./library.js";
import { state, update } from "./state.js";

const POLL_MS = 500;
export const UNREADABLE = "it is damaged, or from a newer version";

/** Resolves once the server has compiled `stage`. */
export async function compiled(stage) {
  for (;;) {
    const { pending } = await ask("pending");
    if (pending.length !== state.pending.length) update({ pending });
    if (!pending.includes(stage)) return;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** Shows the game of `entry`. Where there is none, or it cannot be opened, deals one. */
async function takeUp(entry) {
  let cause = UNREADABLE;
  try {
    if (entry?.game) return await begin(entry.game, { saved: false });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    cause = error.message;
  }
  const error = entry ? `The saved game cannot be opened: ${cause}. You can download it under “Games”.` : "";
  await begin(await ask("deal", { level: state.setup.levels[0].name }), { error });
}

export const takeUpLatest = () => takeUp(entries().find(({ game }) => game));

/** Takes up this tab's game. Resolves to whether this is a first visit. */
export async function takeUpGame() {
  await compiled("rules");
  compiled("review").catch(() => {}); // the last stage: this keeps `pending` up to date
  const entry = restore();
  await takeUp(entry);
  return !entry;
}

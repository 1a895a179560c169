// Correcting an entry of a real table. The later entries are carried over, and the old line stays as a variation.

import { ask } from "../base/api.js";
import { begin, enqueue, play, show, travel } from "./game.js";
import { placeOf } from "./places.js";
import { state } from "./state.js";

/** What a correction that is given up goes back to. */
export const wayBack = (game) => ({ ...placeOf(game), correcting: null, main: game.main });

/** With `sumi`, it is her bottle that is corrected, and the colour of her card stays. */
export const correct = (index, sumi = null) =>
  travel((game) => {
    const line = state.log.find((each) => each.index === index);
    const correcting = { old: game.record, index, line, sumi, cause: null, before: wayBack(game) };
    return show({ ...game, cursor: index, correcting }, { logOpen: false });
  });

/** Goes back to the game as it was before the correction. */
export const giveUpCorrecting = () =>
  enqueue(async () => {
    const { before } = state.game.correcting ?? {};
    if (before) await begin((await ask("take_up", before)).game, { step: { main: before.main } });
  });

/** Goes on without the entry that no longer fits. */
export const leaveOut = () => play();

/** Ends the correction where it stands. The later entries stay behind in the old line. */
export const stopCorrecting = () => enqueue(() => show({ ...state.game, correcting: null }));

/** The ways in which Sumi's turn may have gone, if the player is being asked about it. */
export function sumiStands() {
  const { colour } = state.game.correcting?.sumi ?? {};
  return state.position.question?.colours?.find((each) => each.colour === colour)?.stands ?? null;
}

export const isSameStand = (one, other) => one.quill === other?.quill && one.corner === other.corner;

// Correcting an entry of a real table. The later entries are carried over, and the old line stays as a variation.

import { enqueue, played, show } from "./game.js";
import { state } from "./state.js";
import { withMoves } from "./variations.js";

export function correct(index) {
  state.autoplay = null;
  enqueue(() => {
    const correcting = { old: played(state.game), index, cause: null, before: state.game };
    return show({ ...state.game, cursor: index }, { correcting, logOpen: false });
  });
}

/** Goes back to the game as it was before the correction. */
export const giveUpCorrecting = () =>
  enqueue(() => {
    const { before } = state.correcting ?? {};
    return before && show(before.id === state.game.id ? rejoined(before) : before);
  });

const rejoined = ({ record, cursor }) => ({ ...withMoves(state.game, record.moves), cursor });

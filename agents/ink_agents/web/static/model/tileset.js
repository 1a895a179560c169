// The player's own set of tiles, as the table of a components file. The server keeps it.

import { ask, upload } from "../base/api.js";

let own = { set: null, can_be_undone: false };

export const typedSet = () => own.set;
export const canUndoSet = () => own.can_be_undone;

/** Without a `change`, this only fetches what other tabs and games have made of the set. */
export async function changeSet(change = {}) {
  own = await ask("tiles", change);
}

export async function loadSet(file) {
  own = await upload("read_set", file, {});
}

// The set of tiles that the player types in, as the table of a components file, and the set before its last change.

import { keepAside } from "./library.js";
import { state } from "./state.js";
import { parse, read, write } from "./storage.js";

const KEY = "ink-tiles";
const FORMAT = 1;

function stored() {
  const found = parse(read(KEY), FORMAT);
  return [found?.set?.tiles, found?.set?.starting_tiles].every(Array.isArray) ? found : null;
}

export const emptySet = () => ({ ...state.setup.box, name: "my box", tiles: [], starting_tiles: [] });
export const typedSet = () => stored()?.set ?? emptySet();
export const previousSet = () => stored()?.previous ?? null;

export function keepSet(set, previous = typedSet()) {
  if (read(KEY) && !stored()) keepAside(read(KEY));
  write(KEY, JSON.stringify({ format: FORMAT, set, previous }));
}

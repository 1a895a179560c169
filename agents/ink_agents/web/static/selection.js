// From clicks to a move. The server lists, for each legal move, the targets to click.

import { play, state, update } from "./game.js";

const includesAll = (targets, some) => some.every((target) => targets.includes(target));
const fitting = (picked) => state.position.choices.filter(({ targets }) => includesAll(targets, picked));
const settled = (picked) => fitting(picked).filter(({ targets }) => targets.length === picked.length);

/** The targets that can be clicked now. A half-made pair narrows them down; a full selection can be swapped. */
export function openTargets() {
  const choices = settled(state.picked).length ? state.position.choices : fitting(state.picked);
  return new Set(choices.flatMap(({ targets }) => targets));
}

export const openButtons = () =>
  state.picked.length ? settled(state.picked) : state.position.choices.filter(({ shortcut }) => shortcut);

export function pick(target) {
  if (state.picked.includes(target)) return update({ picked: [] });
  const picked = fitting([...state.picked, target]).length ? [...state.picked, target] : [target];
  const [choice, ...others] = settled(picked);
  if (choice && !others.length && (!choice.button || choice.shortcut)) play(choice.move);
  else update({ picked, shownHint: null });
}

export const placementAt = (site) => state.position.placing.sites[site][state.orientation];

/** A mouse previews a site by hovering, and a finger by its first tap. */
export function pickSite(site) {
  if (state.site === site) play(placementAt(site).move);
  else update({ site });
}

/** `how` is "turned" or "flipped". */
export function reorient(how) {
  const { placing } = state.position;
  if (placing) update({ orientation: placing.orientations[state.orientation][how] });
}

export const cancel = () => update({ picked: [], site: null, shownHint: null });

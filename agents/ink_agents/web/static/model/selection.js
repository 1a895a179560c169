// From clicks to a move. The server lists, for each legal move, the targets to click.

import { play } from "./game.js";
import { gesture } from "./gestures.js";
import { showing, state, update } from "./state.js";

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

/** A finger can miss a cell and has no hover, so its first tap only selects. Getting a tile is safe enough. */
const needsConfirming = ({ targets }) =>
  gesture.byFinger && targets.length === 1 && !["getting", "crossed"].includes(state.position.view.phase);

export function pick(target) {
  const again = state.picked.includes(target);
  const picked = again
    ? state.picked
    : fitting([...state.picked, target]).length
      ? [...state.picked, target]
      : [target];
  const [choice, ...others] = settled(picked);
  const sole = choice && !others.length && (!choice.button || choice.shortcut);
  if (sole && (again || !needsConfirming(choice))) return play(choice.move);
  const followsLine = state.line && includesAll(state.line.steps[0].targets, picked);
  update({ picked: again ? [] : picked, line: followsLine ? state.line : null });
}

export const placementAt = (site) => state.position.placing.sites[site][state.orientation];

/** A mouse previews a site by hovering, and a finger by its first tap. */
export function pickSite(site) {
  if (state.site === site) play(placementAt(site).move);
  else update({ site });
}

/** `how` is "turned" or "flipped". The tile then no longer lies as a marked line has it. */
export function reorient(how) {
  const { placing } = state.position;
  if (placing && state.frame === null)
    update({ orientation: placing.orientations[state.orientation][how], line: null });
}

export const cancel = () => update(showing(null));

// At a real table, a tile that was entered wrongly is corrected by tapping it.

import { button, svg } from "../base/dom.js";
import { square } from "../base/pieces.js";
import { correct } from "../model/corrections.js";
import { cancel } from "../model/selection.js";
import { showing, state, update } from "../model/state.js";
import { target } from "./targets.js";

export const canFix = () => state.game.table && !state.game.correcting && state.frame === null;

/** `state.fixing` is null, or "any" until the player has tapped a tile, or else the place of that tile. */
export const startFixing = (place) => update({ ...showing(null), fixing: place });

/**
 * Lies over the tile at `place`. After "Wrong tile?" every tile has one. Otherwise only a tile that `isIdle` has,
 * since a tap on any other is part of a move.
 */
export function fixer(place, label, isIdle) {
  if (!canFix()) return null;
  const onclick = () => startFixing(place);
  if (!state.fixing) return isIdle && svg("g", { class: "fixable", onclick }, square(2, { class: "tip" }));
  return target(
    `fix ${place}`,
    `Correct: ${label}`,
    { class: "target", "aria-pressed": state.fixing === place, onclick },
    square(1.9, { class: "halo" }),
    square(1.9, { class: "edge" }),
  );
}

export const fixingQuestion = () =>
  state.fixing === "any"
    ? ["Which tile is wrong?", "Tap it on the wheel, in your painting or among your reserved tiles."]
    : ["Is this tile wrong?", "You enter the right one, and the later entries are kept."];

/** A tile that no entry gave belongs to the set-up. */
export function fixingButtons() {
  const index = state.position.origins[state.fixing];
  const action =
    index === undefined
      ? { "data-opens": "setup-dialog", "data-of": "start" }
      : { onclick: () => correct(index) };
  return [
    state.fixing !== "any" && button("fix", { class: "offer", ...action }, "Correct this tile"),
    button("cancel", { onclick: cancel }, "Cancel"),
  ];
}

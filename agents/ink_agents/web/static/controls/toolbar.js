// The controls beside the game: the buttons, the timeline and the agent that plays on.

import { byId, fill, html } from "../base/dom.js";
import { askForHint, canReview, closeReview, openReview } from "../model/coach.js";
import { backToOriginal, departureFrom, forward, letAgentPlay, seek, undo } from "../model/game.js";
import { isToMove, state, update } from "../model/state.js";
import { canFix, startFixing } from "../table/fixing.js";

export function drawToolbar() {
  const { cursor, record, main, table, correcting } = state.game;
  const compiling = state.pending.includes("hints");
  // These keep the focus at either end, where one Enter too many would otherwise make a move.
  byId("undo").setAttribute("aria-disabled", cursor === 0 || Boolean(correcting));
  byId("forward").setAttribute("aria-disabled", cursor === record.moves.length || Boolean(correcting));
  byId("hint").disabled = !isToMove() || Boolean(state.autoplay);
  byId("hint").setAttribute("aria-expanded", Boolean(state.advice && !state.advice.mistake));
  byId("hint").classList.toggle("compiling", compiling);
  byId("readiness").hidden = !compiling;
  byId("review-button").disabled = !canReview();
  byId("review-button").title = record.players > 1 ? "Only solo games can be reviewed" : "";
  byId("review-button").setAttribute("aria-expanded", Boolean(state.review));
  byId("log-button").setAttribute("aria-expanded", state.logOpen);
  byId("story").classList.toggle("open", state.logOpen);
  byId("original").hidden = departureFrom(main) === null || Boolean(correcting);
  byId("timeline").disabled = Boolean(correcting);
  byId("wrong-tile").hidden = !canFix();
  byId("download").disabled = false;
  byId("save-position").disabled = Boolean(state.position.question);
  byId("edit-table").hidden = !table;
  byId("edit-table").disabled = state.position.view.phase !== "getting" || Boolean(correcting);
  byId("autoplay").disabled = !isToMove() || Boolean(correcting);
  byId("autoplay").textContent = state.autoplay ? "Stop" : "Play on";
  byId("step").textContent = `Move ${cursor} of ${record.moves.length}`;
  if (!state.busy) Object.assign(byId("timeline"), { max: record.moves.length, value: cursor });
}

export function connectToolbar() {
  fill(
    "agent",
    state.setup.agents.map((name) => html("option", { value: name }, name)),
  );
  byId("hint").onclick = askForHint;
  byId("undo").onclick = undo;
  byId("forward").onclick = forward;
  byId("review-button").onclick = () => (state.review ? closeReview() : openReview());
  byId("log-button").onclick = () => update({ logOpen: !state.logOpen });
  byId("zoom").onclick = () => update({ zoomed: !state.zoomed });
  byId("wrong-tile").onclick = () => startFixing(state.fixing ? null : "any");
  byId("original").onclick = backToOriginal;
  // Read late, so that a drag skips the positions it has already passed.
  byId("timeline").oninput = () => seek(() => byId("timeline").valueAsNumber);
  byId("autoplay").onclick = () =>
    state.autoplay ? update({ autoplay: null }) : letAgentPlay(byId("agent").value);
}

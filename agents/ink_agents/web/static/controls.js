// The controls beside the game: hints, the timeline and the agent that plays on.

import { announce, byId, fill, html } from "./dom.js";
import { askForHint, isOver, letAgentPlay, play, seek, state, update } from "./game.js";

export const undo = () => seek((cursor) => cursor - 1);
export const forward = () => seek((cursor) => cursor + 1);

/** Rounding must not turn an estimate into a certainty. */
const percent = (chance) => (chance < 0.01 ? "<1%" : chance > 0.99 ? ">99%" : `${Math.round(100 * chance)}%`);

function hintRow(hint, index) {
  const show = () => update({ shownHint: hint, site: null, picked: [] });
  const line = hint.steps
    .map(({ text }, step) => (step ? text[0].toLowerCase() + text.slice(1) : text))
    .join(", ");
  return html(
    "li",
    {},
    html(
      "button",
      { class: "line", "data-key": `hint ${index}`, "aria-pressed": hint === state.shownHint, onclick: show },
      html("b", {}, percent(hint.chance)),
      html("span", {}, line),
    ),
    html(
      "button",
      {
        "data-key": `follow ${index}`,
        "aria-label": `Play hint ${index + 1}`,
        onclick: () => play(...hint.steps.map(({ move }) => move)),
      },
      "Play",
    ),
  );
}

export function drawHints() {
  byId("hint").setAttribute("aria-expanded", Boolean(state.hints));
  if (state.thinking)
    announce(
      "hints",
      html("p", { class: "faded" }, "The champion is thinking… (The first hint after installing is slow.)"),
    );
  else if (!state.hints) fill("hints");
  else {
    const note = "The champion's best moves, with its estimate of the chance to win. Choose one to see it.";
    fill("hints", html("p", { class: "faded" }, note), html("ol", {}, state.hints.map(hintRow)));
  }
}

export function drawControls() {
  const { cursor, record } = state.game;
  byId("undo").disabled = cursor === 0;
  byId("forward").disabled = cursor === record.moves.length;
  byId("hint").disabled = isOver() || Boolean(state.autoplay);
  byId("autoplay").disabled = isOver();
  byId("autoplay").textContent = state.autoplay ? "Stop" : "Play on";
  byId("step").textContent = `Move ${cursor} of ${record.moves.length}`;
  if (!state.busy) Object.assign(byId("timeline"), { max: record.moves.length, value: cursor });
}

export function connectControls() {
  fill(
    "agent",
    state.setup.agents.map((name) => html("option", { value: name }, name)),
  );
  byId("hint").onclick = askForHint;
  byId("undo").onclick = undo;
  byId("forward").onclick = forward;
  // Read late, so that a drag skips the positions it has already passed.
  byId("timeline").oninput = () => seek(() => byId("timeline").valueAsNumber);
  byId("autoplay").onclick = () =>
    state.autoplay ? update({ autoplay: null }) : letAgentPlay(byId("agent").value);
}

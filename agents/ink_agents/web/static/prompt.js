// What the player is asked now, and the buttons that answer.

import { announce, byId, fill, html } from "./dom.js";
import { play, state } from "./game.js";
import { chip, picture, tile } from "./pieces.js";
import { cancel, openButtons, placementAt, reorient } from "./selection.js";
import { instruction, tileName } from "./words.js";

const button = (key, attributes, ...children) => html("button", { "data-key": key, ...attributes }, children);
const shortcut = (letter) => html("kbd", { "aria-hidden": true }, letter);

function choiceButton({ move, button: label, colour, targets }) {
  const hinted = state.shownHint?.steps[0].move === move;
  const attributes = {
    class: `${targets.length ? "offer" : ""} ${hinted ? "hinted" : ""}`,
    onclick: () => play(move),
  };
  return button(move, attributes, colour && chip(colour), label);
}

function placingButtons({ orientations }) {
  const face = orientations[state.orientation].tile;
  return [
    html(
      "span",
      { id: "hand", role: "img", "aria-label": `In hand: ${tileName(face)}` },
      picture(2, 2, tile(face)),
    ),
    button("turn", { "aria-keyshortcuts": "R", onclick: () => reorient("turned") }, "Turn", shortcut("R")),
    button("flip", { "aria-keyshortcuts": "F", onclick: () => reorient("flipped") }, "Flip", shortcut("F")),
    button(
      "place",
      {
        class: "primary",
        disabled: state.site ? null : "",
        onclick: () => play(placementAt(state.site).move),
      },
      "Place",
    ),
  ];
}

export function drawPrompt() {
  const { view, placing } = state.position;
  const [title, help] = instruction(state.position);
  announce("instruction", html("h2", {}, title), html("p", {}, help));
  byId("prompt").dataset.phase = view.phase;
  fill(
    "actions",
    placing ? placingButtons(placing) : openButtons().map(choiceButton),
    state.picked.length > 0 && button("cancel", { onclick: cancel }, "Cancel"),
    view.phase === "over" && button("again", { class: "primary", "data-opens": "new-dialog" }, "Play again"),
  );
}

// The answers to what a real table has revealed: a tile, a token or Sumi's card.

import { button, html } from "../base/dom.js";
import { keypad } from "../base/keypad.js";
import { chip } from "../base/pieces.js";
import { COLOURS, capital } from "../base/words.js";
import { isSameStand, sumiStands } from "../model/corrections.js";
import { play } from "../model/game.js";
import { state } from "../model/state.js";

let shown = { question: null, pad: null }; // so that a redraw keeps the cells entered so far

function tilePad(question) {
  let tried = null;
  // A tile that has come already is refused once. Whoever insists has a box with two.
  const onTile = (text) => {
    const insists = text === tried && state.refusal;
    tried = text;
    play(`${insists ? "copy" : "tile"} ${text}`);
  };
  return keypad({ tiles: question.tiles, anyTile: question.other_box, quick: true, onTile });
}

const colourButton = ({ entry, colour }) =>
  button(
    entry,
    { class: "offer colour", onclick: () => play(entry) },
    chip(colour),
    html("span", {}, capital(COLOURS[colour])),
  );

/** The cells are tapped on the wheel. These are the two likeliest answers, and the one that has no cell. */
function standButtons(stands) {
  const { was, now } = state.game.correcting.sumi;
  return stands.map((stand) => {
    const place = stand.corner === null ? `discarded quill ${stand.quill}` : `quill ${stand.quill}`;
    const kind = isSameStand(stand, was) ? "As before" : isSameStand(stand, now) ? "By the rules" : null;
    const attributes = { class: "offer stand", onclick: () => play(stand.entry) };
    return (
      (kind || stand.corner === null) &&
      button(stand.entry, attributes, kind ? `${kind}: ${place}` : `She ${place}`)
    );
  });
}

export function answers(question) {
  if (sumiStands()) return standButtons(sumiStands());
  if (question.colours) return question.colours.map(colourButton);
  if (shown.question !== question) shown = { question, pad: tilePad(question) };
  return shown.pad;
}

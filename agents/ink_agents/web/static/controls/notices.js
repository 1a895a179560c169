// What must stay in sight for as long as it is true: a game that is not being kept, and a correction.

import { announce, button, html } from "../base/dom.js";
import { giveUpCorrecting } from "../model/corrections.js";
import { state } from "../model/state.js";

const notice = (id, text, action) => html("div", { id }, html("p", {}, text), action);

const unkept = (cause) =>
  notice(
    "unkept",
    `Your games are not being kept, because the browser's storage is ${cause}. ` +
      `Download them before you leave${cause === "full" ? ", or delete some" : ""}.`,
    button("games", { "data-opens": "games-dialog" }, "Games"),
  );

const correction = ({ old, index, cause }) =>
  notice(
    "correction",
    cause
      ? `The later entry “${old.moves[index]}” no longer fits: ${cause}. Enter what belongs here, and the rest follows.`
      : `Enter what belongs in place of “${old.moves[index]}”. The later entries are kept.`,
    button("uncorrect", { onclick: giveUpCorrecting }, "Cancel"),
  );

export function drawNotices() {
  announce("notices", state.unkept && unkept(state.unkept), state.correcting && correction(state.correcting));
}

// A correction stays in sight for as long as it lasts.

import { announce, button, html } from "../base/dom.js";
import { tilePicture } from "../base/pieces.js";
import { standName } from "../base/words.js";
import { giveUpCorrecting, leaveOut, stopCorrecting } from "../model/corrections.js";
import { state } from "../model/state.js";

function task({ line, cause, sumi }) {
  if (sumi?.was)
    return (
      `On turn ${state.position.view.turn + Boolean(state.position.view.sumi.colour)}, Sumi ${standName(sumi.was)}. ` +
      `After the correction, the rules say that she ${standName(sumi.now)}.`
    );
  if (sumi) return "You are correcting what Sumi did. The later entries are kept.";
  const entry = [`“${line.text}”`, line.tile && [" ", tilePicture(line.tile)], ` on turn ${line.turn}`];
  return cause
    ? [entry, ` no longer fits: ${cause}. Replace it, or leave it out.`]
    : ["Enter what belongs in place of ", entry, ". The later entries are kept."];
}

const correction = (correcting) =>
  html(
    "div",
    { id: "correction" },
    html("p", {}, task(correcting)),
    correcting.cause && !correcting.sumi && button("leave out", { onclick: leaveOut }, "Leave it out"),
    correcting.cause && button("stop correcting", { onclick: stopCorrecting }, "Drop the rest"),
    button("uncorrect", { onclick: giveUpCorrecting }, "Cancel"),
  );

export function drawNotices() {
  const { correcting } = state.game;
  announce("notices", correcting && correction(correcting));
}

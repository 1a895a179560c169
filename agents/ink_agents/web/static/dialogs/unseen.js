// The dialog that shows what can still come: the tiles in the bag, and the tokens that are face down.

import { ask } from "../base/api.js";
import { button, byId, fill, html, refill } from "../base/dom.js";
import { readTile } from "../base/notation.js";
import { chip, tilePicture } from "../base/pieces.js";
import { COLOURS, countOf } from "../base/words.js";
import { enqueue, upTo } from "../model/game.js";
import { state } from "../model/state.js";
import { reporting, whileOpen } from "./dialogs.js";

const dialog = byId("unseen-dialog");

const tokens = (title, colours) =>
  html("p", {}, html("b", {}, `${title}: `), colours.length ? colours.map(chip) : "none");

/** With a `wanted` colour, only the tiles that have it are shown. */
function drawBag(bag, wanted) {
  const having = (colour) => bag.filter(({ cells }) => cells.some((cell) => cell.colour === colour));
  const filter = (colour) =>
    button(
      `having ${colour}`,
      { "aria-pressed": colour === wanted, onclick: () => drawBag(bag, colour === wanted ? null : colour) },
      chip(colour),
      having(colour).length,
    );
  refill(byId("unseen-colours"), Object.keys(COLOURS).map(filter));
  fill("unseen-tiles", (wanted ? having(wanted) : bag).map(tilePicture));
}

async function draw(signal) {
  const { bag, x_tokens, xx_tokens } = await ask("unseen", upTo(state.game), signal);
  const { view, assumption } = state.position;
  const xTitle = !view.sumi
    ? "X tokens"
    : view.tokens_drawn
      ? "Sumi's cards"
      : "Sumi's cards and your X token";
  fill(
    "unseen-counts",
    tokens(xTitle, x_tokens),
    tokens("XX tokens", xx_tokens),
    html(
      "p",
      {},
      html("b", {}, `${countOf(bag.length, "tile")} in the bag. `),
      "Choose a colour to see those that have it.",
    ),
    assumption && html("p", { class: "faded" }, assumption),
  );
  drawBag(bag.map(readTile), null);
}

export function connectUnseen() {
  dialog.addEventListener("opening", () => {
    const signal = whileOpen(dialog);
    for (const part of ["unseen-counts", "unseen-colours", "unseen-tiles"]) fill(part);
    enqueue(() => reporting(dialog, signal, () => draw(signal)));
  });
}

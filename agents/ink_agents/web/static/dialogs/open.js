// The dialog that lists the games of a file. It keeps the list, for going through one game after another.

import { upload } from "../base/api.js";
import { button, byId, fill, html } from "../base/dom.js";
import { onFile } from "../base/files.js";
import { countOf } from "../base/words.js";
import { reporting, startFrom, whileOpen } from "./dialogs.js";

const ROWS_AT_A_TIME = 200;

let listing = null; // { name, file, games, more, rows, opened }, of the file that was chosen last

/** With `table`, a position is followed at a real table, and the page draws nothing for it. */
function open(number, table = false) {
  const from = listing;
  startFrom(byId("open-dialog"), async (signal) => {
    const game = await upload("open", from.file, { game: number, table }, signal);
    from.opened = number;
    return game;
  });
}

const following = ({ number }) =>
  button(`follow ${number}`, { onclick: () => open(number, true) }, "Follow this position at a real table");

const row = ({ number, seed, agents, result, lost }) =>
  button(
    `game ${number}`,
    { "aria-current": number === listing.opened, onclick: () => open(number) },
    html("span", { class: "faded" }, number),
    html("span", {}, seed ?? "–"),
    html("span", {}, agents.join(", ") || "–"),
    html("span", { class: lost ? "lost" : null }, result),
  );

function drawList() {
  byId("listing").hidden = !listing?.games.length;
  if (!listing) return fill("count");
  const { name, games, more, rows } = listing;
  const wanted = byId("find").value.trim().toLowerCase();
  const fits = ({ number, seed, agents }) =>
    !wanted ||
    [`${number}`, seed].includes(wanted) ||
    (!/^\d+$/.test(wanted) && agents.join().toLowerCase().includes(wanted));
  const found = games.filter((game) => fits(game) && (game.lost || !byId("losses").checked));
  const showMore = () => {
    listing.rows += ROWS_AT_A_TIME;
    drawList();
  };
  const part = found.length < games.length ? `${found.length} of ` : "";
  fill("count", `${name}: ${part}${countOf(games.length, "game")}${more ? " so far…" : ""}`);
  fill(
    "games",
    found.slice(0, rows).map((game) => [row(game), game.followable && following(game)]),
    found.length > rows && button("more", { onclick: showMore }, "Show more"),
  );
}

/** Reads on until the file ends, the dialog closes or another file is chosen. */
async function readOn(mine, signal) {
  while (mine.more && listing === mine) {
    const from = mine.games.length;
    const { games, more, problem } = await upload("games", mine.file, { from }, signal);
    // The file on disk may change from now on. The server has found it small enough to copy.
    if (!from) mine.file = new Blob([await mine.file.arrayBuffer()]);
    if (listing !== mine || mine.games.length !== from) return;
    Object.assign(mine, { games: [...mine.games, ...games], more });
    drawList();
    if (problem) throw new Error(`The list ends early: ${problem}`);
    if (mine.games.length === 1 && !games[0].followable && !signal.aborted) open(0);
  }
}

export function connectOpen() {
  const dialog = byId("open-dialog");
  const read = () => {
    const [mine, signal] = [listing, whileOpen(dialog)];
    drawList();
    const forget = (error) => {
      if (listing !== mine) return;
      if (!mine.games.length) listing = null;
      drawList();
      throw error;
    };
    if (mine) reporting(dialog, signal, () => readOn(mine, signal).catch(forget));
  };
  onFile(byId("file"), (file) => {
    listing = { name: file.name, file, games: [], more: true, rows: ROWS_AT_A_TIME, opened: null };
    byId("find").value = "";
    byId("losses").checked = false;
    read();
  });
  byId("find").oninput = byId("losses").onchange = drawList;
  dialog.addEventListener("opening", read);
}

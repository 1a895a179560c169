// The dialog that lists the player's games, under their wins at each level.

import { ask } from "../base/api.js";
import { button, byId, fill, html, refill } from "../base/dom.js";
import { capital, countOf } from "../base/words.js";
import { enqueue, takeUp } from "../model/game.js";
import { state } from "../model/state.js";
import { reporting, startFrom, whileOpen } from "./dialogs.js";
import { downloadGame } from "./download.js";

const ROWS_AT_A_TIME = 50;

const dialog = byId("games-dialog");
let listing = null;
let order = []; // the ids of the rows, which keep their places while the dialog is open
let rows = 0;

const act = (task) => enqueue(() => reporting(dialog, whileOpen(dialog), task));

async function fetchList(change = {}) {
  listing = await ask("listing", change);
  const known = new Set(order);
  order = [...order, ...listing.games.map(({ id }) => id).filter((id) => !known.has(id))];
  draw();
}

function tally() {
  const counts = (name, cell) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      listing.tally.map((level) => html("td", {}, level.played ? cell(level) : "–")),
    );
  const names = listing.tally.map(({ level }) => html("th", { scope: "col" }, capital(level)));
  return [
    html("tr", {}, html("td"), names),
    counts("Won", ({ won, played }) => `${won} of ${played}`),
    counts("Unaided", ({ unaided }) => `${unaided}`),
  ];
}

function description({
  id,
  kind,
  turn,
  result,
  cause,
  played,
  table,
  seed,
  variations,
  counted_at,
  won,
  aided,
}) {
  const facts = [
    new Date(1000 * played).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    table && "real table",
    seed && `seed ${seed}`,
    counted_at && won && !aided && "unaided",
    listing.games.some(({ replaces }) => replaces === id) && "goes on in a corrected copy",
    variations > 0 && countOf(variations, "variation"),
    id === state.game?.id && "open now",
  ];
  const title = cause ? `Cannot be opened: ${cause}` : `${kind} · turn ${turn} · ${result}`;
  return html("p", {}, html("b", {}, title), html("small", {}, facts.filter(Boolean).join(" · ")));
}

function row(game) {
  const { id, cause } = game;
  const isDeleted = listing.deleted.includes(game);
  const open = () => startFrom(dialog, async (signal) => (await ask("take_up", { id }, signal)).game);
  const toggle = () => act(() => fetchList(isDeleted ? { put_back: id } : { delete: id }));
  return html(
    "li",
    { class: isDeleted ? "deleted" : null },
    description(game),
    html(
      "div",
      { class: "row" },
      !cause && !isDeleted && button(`take up ${id}`, { onclick: open }, "Take up"),
      !isDeleted && button(`download ${id}`, { onclick: () => act(() => downloadGame(id)) }, "Download"),
      button(`delete ${id}`, { onclick: toggle }, isDeleted ? "Put back" : "Delete"),
    ),
  );
}

function draw() {
  const games = new Map([...listing.deleted, ...listing.games].map((game) => [game.id, game]));
  const unlisted = listing.deleted.map(({ id }) => id).filter((id) => !order.includes(id));
  const showMore = () => {
    rows += ROWS_AT_A_TIME;
    draw();
  };
  const showDeleted = () => {
    order = [...order, ...unlisted];
    showMore();
  };
  const more =
    order.length > rows
      ? button("more games", { onclick: showMore }, "Show more")
      : unlisted.length > 0 &&
        button("deleted games", { onclick: showDeleted }, `Show ${countOf(unlisted.length, "deleted game")}`);
  const shown = order.slice(0, rows).flatMap((id) => games.get(id) ?? []);
  fill("tally", tally());
  fill("folder", listing.folder);
  refill(byId("kept"), shown.map(row), more && html("li", {}, more));
}

export function connectGames() {
  dialog.addEventListener("opening", () => {
    state.autoplay = listing = null;
    [order, rows] = [[], ROWS_AT_A_TIME];
    fill("kept");
    act(fetchList);
  });
  dialog.addEventListener("closing", () =>
    enqueue(() => listing?.deleted.some(({ id }) => id === state.game?.id) && takeUp(null)),
  );
}

// The dialog that lists the games kept in this browser.

import { Refusal, ask } from "../base/api.js";
import { button, byId, html, refill } from "../base/dom.js";
import { saveFile } from "../base/files.js";
import { countOf } from "../base/words.js";
import { enqueue } from "../model/game.js";
import { entries, forget, putBack } from "../model/library.js";
import { UNREADABLE, takeUpLatest } from "../model/startup.js";
import { state } from "../model/state.js";
import { mainLine } from "../model/variations.js";
import { reporting, startFrom, whileOpen } from "./dialogs.js";
import { downloadWhole } from "./download.js";

const ROWS_AT_A_TIME = 20; // the server replays each

const dialog = byId("games-dialog");
const summaries = new Map(); // by an entry's text: { kind, turn, result }, or { cause } if it cannot be opened
let [listed, rows] = [[], 0];

const act = (task) => enqueue(() => reporting(dialog, whileOpen(dialog), task));

async function summarise({ game }, signal) {
  if (!game) return { cause: UNREADABLE };
  try {
    return await ask(
      "summary",
      { record: { ...game.record, moves: mainLine(game) }, table: game.table },
      signal,
    );
  } catch (error) {
    if (error instanceof Refusal) return { cause: error.message };
    throw error;
  }
}

function description({ id, text, date, game }) {
  const { kind, turn, result, cause } = summaries.get(text) ?? {};
  const facts = [
    date > 0 && new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    game?.table && "real table",
    game?.seed && `seed ${game.seed}`,
    game?.lines.length > 1 && countOf(game.lines.length - 1, "variation"),
    id === state.game?.id && "open now",
  ];
  const title = cause ? `Cannot be opened: ${cause}` : kind ? `${kind} · turn ${turn} · ${result}` : "…";
  return html("p", {}, html("b", {}, title), html("small", {}, facts.filter(Boolean).join(" · ")));
}

/** A deleted game stays in the dialog until that closes, so that it can be put back. */
function toggle(entry) {
  entry.deleted = !entry.deleted;
  if (entry.deleted) forget(entry.id);
  else putBack(entry);
  draw();
}

function row(entry) {
  const { id, text, game, deleted } = entry;
  const opens = game && !summaries.get(text)?.cause;
  const takeUp = () => startFrom(dialog, () => game);
  const save = () => act(() => (opens ? downloadWhole(game) : saveFile("ink-saved-game.json", text)));
  return html(
    "li",
    { class: deleted ? "deleted" : null },
    description(entry),
    html(
      "div",
      { class: "row" },
      opens && !deleted && button(`take up ${id}`, { onclick: takeUp }, "Take up"),
      button(`download ${id}`, { onclick: save }, "Download"),
      button(`delete ${id}`, { onclick: () => toggle(entry) }, deleted ? "Put back" : "Delete"),
    ),
  );
}

function draw() {
  const more = listed.length > rows && button("more games", { onclick: showMore }, "Show more");
  refill(byId("kept"), listed.slice(0, rows).map(row), more && html("li", {}, more));
}

function showMore() {
  const signal = whileOpen(dialog);
  rows += ROWS_AT_A_TIME;
  draw();
  act(async () => {
    for (const entry of listed.slice(0, rows)) {
      if (!summaries.has(entry.text)) summaries.set(entry.text, await summarise(entry, signal));
    }
    draw();
  });
}

export function connectGames() {
  dialog.addEventListener("opening", () => {
    state.autoplay = null;
    [listed, rows] = [entries(), 0];
    showMore();
  });
  dialog.addEventListener("closing", () => {
    if (listed.some(({ id, deleted }) => deleted && id === state.game?.id)) enqueue(takeUpLatest);
  });
}

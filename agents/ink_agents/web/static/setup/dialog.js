// The dialog that sets up a real table, or corrects its set-up. The server checks each change of the draft.

import { ask } from "../base/api.js";
import { askFirst, byId, refill } from "../base/dom.js";
import { reporting, startFrom, whileOpen } from "../dialogs/dialogs.js";
import { enqueue, mended, played, upTo } from "../model/game.js";
import { state } from "../model/state.js";
import { ofTab } from "../model/storage.js";
import { typedSet } from "../model/tileset.js";
import { fields } from "./fields.js";

const KEY = "ink-setup"; // a set-up that is half entered survives a reload
const FORMAT = 1;
const TITLES = { start: "Correct the set-up", now: "Edit the table" };

const dialog = byId("setup-dialog");
let editing = null; // { of, draft, offered }. `of` is "start" or "now" for a draft of the game on the table

const draw = () => refill(byId("setup-fields"), editing && fields({ ...editing, edit, draw }));

async function adopt(of, draft, signal) {
  editing = { of, draft, offered: await ask("sketch", { draft }, signal) };
  if (!of) ofTab.write(KEY, { format: FORMAT, draft });
}

function changing(task) {
  const signal = whileOpen(dialog);
  return enqueue(() => reporting(dialog, signal, () => task(signal).finally(draw)));
}

/** `change` maps the draft to its new fields. Resolves to what is being edited afterwards. */
async function edit(change) {
  await changing(async (signal) => adopt(editing.of, { ...editing.draft, ...change(editing.draft) }, signal));
  return editing;
}

async function startAfresh(of, signal) {
  const draft = await ask("draft", of ? { of, ...upTo(state.game) } : {}, signal);
  const components = !of && typedSet().tiles.length ? typedSet() : draft.components;
  await adopt(of, { ...draft, components }, signal);
}

async function load(of, signal) {
  const begun = !of && ofTab.read(KEY, FORMAT)?.draft;
  if (begun) await adopt(of, begun, signal);
  else await startAfresh(of, signal);
}

async function followed(signal) {
  const { of, draft } = editing;
  const game = await ask("follow", { draft }, signal);
  if (!of) ofTab.write(KEY, null);
  if (of !== "start") return game;
  const { moves, correcting } = await mended(game.record, { old: played(state.game), before: state.game });
  return { ...game, record: { ...game.record, moves }, cursor: moves.length, correcting };
}

export function connectSetup() {
  dialog.addEventListener("opening", ({ detail: { of } }) => {
    state.autoplay = editing = null;
    byId("setup-title").textContent = TITLES[of] ?? "Follow a real table";
    draw();
    changing((signal) => load(of, signal));
  });
  askFirst("setup-clear", () => changing((signal) => startAfresh(editing?.of, signal)));
  byId("setup-begin").onclick = () => editing && startFrom(dialog, followed);
  byId("set-dialog").addEventListener("changed", () => {
    if (editing) edit(() => ({ components: typedSet().tiles.length ? typedSet() : null }));
  });
}

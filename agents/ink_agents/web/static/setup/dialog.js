// The dialog that sets up a real table, or corrects its set-up. The server checks each change of the draft.

import { ask } from "../base/api.js";
import { byId, refill } from "../base/dom.js";
import { reporting, startFrom, whileOpen } from "../dialogs/dialogs.js";
import { wayBack } from "../model/corrections.js";
import { enqueue, upTo } from "../model/game.js";
import { state } from "../model/state.js";
import { changeSet, typedSet } from "../model/tileset.js";
import { fields } from "./fields.js";

const TITLES = { start: "Correct the set-up", now: "Edit the table" };

const dialog = byId("setup-dialog");
// `of` is "start" or "now" for a draft of the game on the table. `replaced` is the draft before a reset.
let editing = null; // { of, draft, offered, replaced }

function draw() {
  refill(byId("setup-fields"), editing && fields({ ...editing, edit, draw }));
  byId("setup-clear").textContent = editing?.replaced ? "Put back" : "Reset";
}

/** The server keeps a new game's draft once it has `changed`, so that any tab or device can go on with it. */
async function adopt(of, draft, signal, { changed = true, replaced = null } = {}) {
  const offered = await ask("sketch", { draft, keep: changed && !of }, signal);
  editing = { of, draft, offered, replaced };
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

const fetchDraft = (of, blank, signal) => ask("draft", of ? { of, ...upTo(state.game) } : { blank }, signal);

async function load(of, signal) {
  await changeSet();
  await adopt(of, await fetchDraft(of, false, signal), signal, { changed: false });
}

async function reset(of, signal) {
  if (editing?.replaced) await adopt(of, editing.replaced, signal);
  else await adopt(of, await fetchDraft(of, true, signal), signal, { replaced: editing?.draft });
}

function followed(signal) {
  const { of, draft } = editing;
  const { game } = state;
  return ask(
    "follow",
    { draft, ...(of && { of, id: game.id, record: game.record, before: wayBack(game) }) },
    signal,
  );
}

export function connectSetup() {
  dialog.addEventListener("opening", ({ detail: { of } }) => {
    state.autoplay = editing = null;
    byId("setup-title").textContent = TITLES[of] ?? "Follow a real table";
    byId("setup-clear").onclick = () => changing((signal) => reset(of, signal));
    draw();
    changing((signal) => load(of, signal));
  });
  byId("setup-begin").onclick = () => editing && startFrom(dialog, followed);
  byId("set-dialog").addEventListener("changed", () => {
    if (editing) edit(() => ({ components: typedSet().tiles.length ? typedSet() : null }));
  });
}

// Starts the page, and redraws each part when what it shows has changed.

import { ask } from "./api.js";
import { connectControls, drawControls, drawHints } from "./controls.js";
import { connectDialogs } from "./dialogs.js";
import { announce, byId } from "./dom.js";
import { enqueue, onChange, show, state, update } from "./game.js";
import { connectKeyboard, keepingFocus } from "./keyboard.js";
import { drawLesson } from "./lesson.js";
import { drawPainting, drawPreview } from "./painting.js";
import { drawPrompt } from "./prompt.js";
import { restore } from "./storage.js";
import { drawTable, scrollLog } from "./table.js";
import { drawWheel } from "./wheel.js";

// Each part, and the fields of the state that it shows.
const PARTS = [
  [drawTable, "position"],
  [drawWheel, "position", "picked", "shownHint"],
  [drawPainting, "position", "picked", "orientation", "shownHint"],
  [drawPreview, "position", "picked", "orientation", "shownHint", "site"],
  [drawPrompt, "position", "picked", "orientation", "shownHint", "site"],
  [drawHints, "hints", "shownHint", "thinking"],
  [scrollLog, "position", "hints", "thinking"],
  [drawControls, "game", "autoplay", "busy"],
];

let drawn = {};

function draw() {
  announce("error", state.error);
  byId("table").setAttribute("aria-busy", state.busy);
  if (!state.position) return;
  const stale = PARTS.filter(([, ...fields]) => fields.some((field) => state[field] !== drawn[field]));
  drawn = { ...state };
  keepingFocus(() => stale.forEach(([part]) => part()));
}

async function start() {
  state.setup = await ask("setup");
  connectControls();
  connectDialogs();
  connectKeyboard();
  drawLesson();
  const saved = restore();
  if (saved)
    await show(saved).catch((error) =>
      update({ error: `The saved game cannot be opened: ${error.message}` }),
    );
  if (state.position) return;
  await show({ ...(await ask("deal", { level: state.setup.levels[0].name })), cursor: 0 });
  if (!saved) byId("rules-dialog").showModal();
}

onChange(draw);
enqueue(start);

// Starts the page, and redraws each part when what it shows has changed.

import { ask } from "./base/api.js";
import { announce, byId } from "./base/dom.js";
import { drawAdvice } from "./controls/advice.js";
import { connectKeyboard, keepingFocus, restFocus } from "./controls/keyboard.js";
import { drawNotices } from "./controls/notices.js";
import { drawReview } from "./controls/review.js";
import { connectStory, drawLog, drawVariations, scrollLog } from "./controls/story.js";
import { connectToolbar, drawToolbar } from "./controls/toolbar.js";
import { connectDeal } from "./dialogs/deal.js";
import { connectDialogs, openDialog } from "./dialogs/dialogs.js";
import { download, savePosition } from "./dialogs/download.js";
import { connectGames } from "./dialogs/games.js";
import { drawLesson } from "./dialogs/lesson.js";
import { connectOpen } from "./dialogs/open.js";
import { connectUnseen } from "./dialogs/unseen.js";
import { enqueue } from "./model/game.js";
import { watchGestures } from "./model/gestures.js";
import { takeUpGame } from "./model/startup.js";
import { onChange, state, update } from "./model/state.js";
import { connectSetup } from "./setup/dialog.js";
import { connectSet } from "./setup/set.js";
import { drawPainting, drawPreview } from "./table/painting.js";
import { drawHeading, drawPanels, drawZoom, revealMark } from "./table/panels.js";
import { drawPrompt, drawWait } from "./table/prompt.js";
import { drawWheel } from "./table/wheel.js";

// Each part, and the fields of the state that it shows.
const SCENE = ["position", "advice", "line", "frame", "pinned", "autoplay", "fixing"];
const PARTS = [
  [drawHeading, "position"],
  [drawPanels, ...SCENE],
  [drawWheel, ...SCENE, "picked", "narrow"],
  [drawPainting, ...SCENE, "picked", "narrow", "orientation"],
  [drawPreview, ...SCENE, "picked", "narrow", "orientation", "site", "pointed"],
  [drawPrompt, ...SCENE, "picked", "orientation", "site"],
  [drawZoom, "zoomed"],
  [revealMark, "zoomed", "line", "frame"],
  [drawAdvice, "advice", "line", "frame", "thinking", "pending"],
  [drawReview, "review", "game", "advice", "pending"],
  [drawToolbar, "game", "autoplay", "busy", "advice", "review", "pending", "logOpen", "frame"],
  [drawLog, "position"],
  [drawVariations, "game"],
  [drawNotices, "game"],
  [scrollLog, "position", "review", "advice", "line", "thinking", "logOpen"],
];

let drawn = {};

function draw() {
  const { error, position, onScreen, busy, thinking, review } = state;
  const waiting = busy || position !== onScreen || Boolean(thinking) || review?.analysis === null;
  announce("error-text", error);
  byId("error").hidden = !error;
  byId("error-button").textContent = position ? "Close" : "Try again";
  byId("table").setAttribute("aria-busy", waiting);
  byId("table").classList.toggle("empty", !position);
  if (!position) return drawWait();
  const stale = PARTS.filter(([, ...fields]) => fields.some((field) => state[field] !== drawn[field]));
  const samePosition = position === drawn.position;
  drawn = { ...state };
  keepingFocus(() => stale.forEach(([part]) => part()), samePosition);
}

async function start() {
  if (!state.setup) {
    state.setup = await ask("setup");
    connectToolbar();
    connectStory();
    connectDeal();
    connectOpen();
    connectGames();
    connectUnseen();
    connectSetup();
    connectSet();
    connectDialogs();
  }
  const firstVisit = await takeUpGame();
  if (document.querySelector("dialog[open]")) return;
  if (firstVisit) openDialog("rules-dialog");
  else restFocus();
}

const narrow = matchMedia("(max-width: 900px)"); // as in phone.css
narrow.onchange = () => update({ narrow: narrow.matches });
state.narrow = narrow.matches;
byId("download").onclick = download;
byId("save-position").onclick = savePosition;
byId("error-button").onclick = () => (state.position ? update({ error: "" }) : enqueue(start));
watchGestures();
connectKeyboard();
drawLesson();
onChange(draw);
enqueue(start);

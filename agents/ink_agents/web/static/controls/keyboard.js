// Keys, and keeping the focus somewhere useful as the page is redrawn.

import { byId } from "../base/dom.js";
import { askForHint } from "../model/coach.js";
import { forward, undo } from "../model/game.js";
import { PLAYING_AREA, gesture } from "../model/gestures.js";
import { cancel, reorient } from "../model/selection.js";
import { state } from "../model/state.js";

const TARGETS = ":is(main svg [data-key], #actions .keypad button)";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SHORTCUTS = {
  r: () => reorient("turned"),
  f: () => reorient("flipped"),
  h: askForHint,
  u: undo,
  n: forward,
  escape: cancel,
};

let restoring = false; // the focus is going back to where it was, which previews nothing

function centre(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** The nearest target in a direction, preferring those straight ahead. */
function neighbour(from, [across, down]) {
  const [x, y] = centre(from);
  let [best, least] = [null, Infinity];
  for (const other of document.querySelectorAll(TARGETS)) {
    const [otherX, otherY] = centre(other);
    const ahead = (otherX - x) * across + (otherY - y) * down;
    const cost = ahead + 2 * Math.abs((otherX - x) * down + (otherY - y) * across);
    if (ahead > 2 && cost < least) [best, least] = [other, cost];
  }
  return best;
}

/** From the question, Enter and Space choose nothing. The keys that steer go to the next thing to choose. */
function onKeyAtRest(event) {
  const key = event.key.toLowerCase();
  const steers = event.key in ARROWS || (key === "tab" && !event.shiftKey);
  if (steers || key === " ") event.preventDefault();
  if (steers || (state.position.placing && ["r", "f"].includes(key))) focusTable();
  SHORTCUTS[key]?.();
}

function onKey(event) {
  const { key, target } = event;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (modified || !state.position || target.closest("dialog, select")) return;
  if (target === byId("instruction")) return onKeyAtRest(event);
  // After the mouse nothing has the focus, and keys act on the tile that it previews.
  const from = target === document.body ? first(`[data-key="site ${state.site}"]`) : target.closest(TARGETS);
  const steers = key in ARROWS || key === "Enter" || key === " ";
  if (!steers || (!from && target !== document.body)) return SHORTCUTS[key.toLowerCase()]?.();
  event.preventDefault();
  if (!from) focusTable();
  else if (key in ARROWS) neighbour(from, ARROWS[key])?.focus();
  else from.dispatchEvent(new MouseEvent("click", { bubbles: true }));
}

export function connectKeyboard() {
  document.addEventListener("keydown", onKey);
  document.addEventListener(
    "focusin",
    ({ target }) => gesture.byKey && !restoring && target.dispatchEvent(new Event("keyfocus")),
  );
}

const first = (...selectors) => selectors.map((selector) => document.querySelector(selector)).find(Boolean);

/** Gives the focus to the next thing to choose. */
function focusTable() {
  const next = first(
    `svg [data-key="site ${state.site}"]`,
    "#actions .hinted:not(.rival)",
    `${TARGETS}.hinted:not([aria-pressed=true])`,
    "#actions .offer",
    `${TARGETS}:not([aria-pressed=true])`,
    "#actions button",
  );
  if (!gesture.byFinger) next?.focus({ preventScroll: true });
}

/** Gives the focus to the question, where one Enter too many does nothing. */
export const restFocus = () => gesture.byFinger || byId("instruction").focus({ preventScroll: true });

/**
 * Runs `draw`. The focus stays on the same control if that is still there, and otherwise goes to the question.
 * It never moves by itself to another control, where the next Enter would choose what nobody chose.
 */
export function keepingFocus(draw, samePosition) {
  const before = document.activeElement;
  const wasPlaying = before === document.body || before.closest(PLAYING_AREA);
  draw();
  if (!gesture.byKey) return;
  if (!samePosition && wasPlaying) return restFocus();
  if (before === document.activeElement && !before.disabled && !before.closest("[hidden]")) return;
  // Once a target is chosen and buttons have come for it, they are the next thing to choose.
  const isDone = first("#actions .offer") ? ", .target[aria-pressed=true]" : "";
  const successor = first(`[data-key="${before.dataset.key}"]:not(:disabled${isDone})`);
  if (!successor) return restFocus();
  restoring = samePosition;
  successor.focus({ preventScroll: true });
  restoring = false;
}

// Keys, and keeping the focus somewhere useful as the page is redrawn.

import { forward, undo } from "./controls.js";
import { askForHint, state } from "./game.js";
import { cancel, reorient } from "./selection.js";

const TARGETS = "svg [data-key]";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SHORTCUTS = {
  r: () => reorient("turned"),
  f: () => reorient("flipped"),
  h: askForHint,
  u: undo,
  n: forward,
  escape: cancel,
};

let usingKeys = false;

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

function onKey(event) {
  usingKeys = true;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (modified || !state.position || event.target.closest("dialog, select")) return;
  if (event.key in ARROWS && event.target.matches(TARGETS)) {
    event.preventDefault();
    neighbour(event.target, ARROWS[event.key])?.focus();
  } else SHORTCUTS[event.key.toLowerCase()]?.();
}

export function connectKeyboard() {
  document.addEventListener("keydown", onKey);
  document.addEventListener("pointerdown", () => (usingKeys = false));
  document.addEventListener(
    "focusin",
    ({ target }) => usingKeys && target.dispatchEvent(new Event("keyfocus")),
  );
}

/** Runs `draw`. If that takes away the focused element, its successor or the next thing to choose gets focus. */
export function keepingFocus(draw) {
  const before = document.activeElement;
  draw();
  if (!usingKeys || (before.isConnected && !before.disabled)) return;
  const successors = [
    `[data-key="${before.dataset.key}"]:not([aria-pressed=true].target)`,
    "#actions .offer",
    `${TARGETS}:not([aria-pressed=true])`,
    "#actions button",
  ];
  if (state.picked.length) successors.unshift("#actions .offer");
  successors
    .map((selector) => document.querySelector(selector))
    .find(Boolean)
    ?.focus();
}

// Tells a deliberate click from the second half of a double one, which lands on whatever has come up beneath it.
// A press of Enter or Space counts as a click.

import { onChange, state } from "./state.js";

const DOUBLE_CLICK_MS = 500;
const DOUBLE_PRESS_MS = 300;
const REACTION_MS = 250; // nobody has aimed at a position that is younger than this
const SAME_PLACE_PX = 24;

const isTouchScreen = matchMedia("(pointer: coarse)").matches;

/** The latest one. */
export const gesture = {
  echo: false,
  byFinger: isTouchScreen,
  byKey: !isTouchScreen,
};

let previous = null;
let shown = { position: null, since: 0 };

function echoes(click) {
  if (previous?.byKey !== click.byKey) return false;
  if (!click.byKey && Math.hypot(click.x - previous.x, click.y - previous.y) > SAME_PLACE_PX) return false;
  const soon = click.time - previous.time < (click.byKey ? DOUBLE_PRESS_MS : DOUBLE_CLICK_MS);
  if (click.position !== previous.position) return soon || click.time - shown.since < REACTION_MS;
  return soon && !(click.onPainting && previous.onPainting); // there, a second tap confirms or ends a pair
}

function onClick({ clientX: x, clientY: y, detail, timeStamp: time, target }) {
  const onPainting = Boolean(target.closest("#painting"));
  const click = { x, y, time, byKey: detail === 0, position: state.position, onPainting };
  gesture.echo = echoes(click);
  if (!gesture.echo) previous = click;
}

function onKey(event) {
  Object.assign(gesture, { byKey: true, byFinger: false });
  if (event.key !== "Enter" && event.key !== " ") previous = null;
  else if (event.repeat && !event.target.matches("input")) {
    event.preventDefault(); // a key that is held chooses once
    event.stopPropagation();
  }
}

export function watchGestures() {
  const onPointer = ({ pointerType }) =>
    Object.assign(gesture, { byKey: false, byFinger: pointerType !== "mouse" });
  document.addEventListener("click", onClick, true);
  document.addEventListener("keydown", onKey, true);
  document.addEventListener("pointerdown", onPointer, true);
  onChange(() => {
    if (state.position !== shown.position) shown = { position: state.position, since: performance.now() };
  });
}

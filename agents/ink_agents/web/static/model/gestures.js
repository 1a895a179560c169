// A click or a key acts only on the position that was on the screen when it began.
// A double click begins with its first half, and its second lands on whatever has come up beneath it.

import { onChange, state, update } from "./state.js";

const DOUBLE_CLICK_MS = 500;
const DOUBLE_PRESS_MS = 300;
const REACTION_MS = 250; // nobody has aimed at a position that is younger than this
const SAME_PLACE_PX = 24;
const KEYS_THAT_ACT = ["enter", " ", "r", "f"];

/** Where moves are made. */
export const PLAYING_AREA = "#wheel, #prompt, #easel, #hints";

const isTouchScreen = matchMedia("(pointer: coarse)").matches;

/** The latest one. An `echo` is the second half of a double click: it may select, but not move. */
export const gesture = {
  echo: false,
  byFinger: isTouchScreen,
  byKey: !isTouchScreen,
};

// All times are those of the events themselves, however late a busy page gets to them.
let painted = { position: null, since: Infinity };
let pressed = 0; // when the pointer last went down
let previous = null; // the last click that counted

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

function repeats(click) {
  if (previous?.byKey !== click.byKey) return false;
  if (!click.byKey && Math.hypot(click.x - previous.x, click.y - previous.y) > SAME_PLACE_PX) return false;
  const soon = click.time - previous.time < (click.byKey ? DOUBLE_PRESS_MS : DOUBLE_CLICK_MS);
  if (click.position !== previous.position)
    return soon || click.count > 1 || click.time - painted.since < REACTION_MS;
  return soon && !(click.onPainting && previous.onPainting); // there, a second tap confirms or ends a pair
}

function onClick(event) {
  const { clientX: x, clientY: y, detail: count, timeStamp, target } = event;
  const [byKey, onPainting] = [count === 0, Boolean(target.closest("#painting"))];
  const click = {
    x,
    y,
    count,
    time: byKey ? timeStamp : pressed,
    byKey,
    position: state.position,
    onPainting,
  };
  gesture.echo = repeats(click);
  const isStale = click.time < painted.since || (gesture.echo && click.position !== previous.position);
  if (isStale && target.closest(PLAYING_AREA)) swallow(event);
  else if (!gesture.echo) previous = click;
}

function onKey(event) {
  const { key, target, repeat, timeStamp } = event;
  const chooses = key === "Enter" || key === " ";
  const acts = KEYS_THAT_ACT.includes(key?.toLowerCase()) && !event.ctrlKey && !event.metaKey;
  const onTable = target === document.body || target.closest(PLAYING_AREA);
  Object.assign(gesture, { byKey: true, byFinger: false });
  if (!chooses) previous = null;
  if (chooses && repeat && !target.matches("input"))
    swallow(event); // a key that is held chooses once
  else if (acts && onTable && timeStamp < painted.since) swallow(event);
}

function onPointer({ pointerType, timeStamp }) {
  pressed = timeStamp;
  Object.assign(gesture, { byKey: false, byFinger: pointerType !== "mouse" });
}

/** A position is on the screen only once the frame that follows its drawing is done. */
function awaitPaint() {
  if (state.position === painted.position) return;
  const mine = (painted = { position: state.position, since: Infinity });
  const done = () => {
    mine.since = performance.now();
    if (painted === mine) update({ onScreen: mine.position });
  };
  if (document.hidden) setTimeout(done);
  else requestAnimationFrame(() => setTimeout(done));
}

export function watchGestures() {
  document.addEventListener("click", onClick, true);
  document.addEventListener("keydown", onKey, true);
  document.addEventListener("pointerdown", onPointer, true);
  onChange(awaitPaint);
}

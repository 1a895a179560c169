// One gesture does one thing. The second half of a double click, or of a double Enter, lands on whatever the
// first half has brought under the pointer or the focus, which nobody has aimed at. So it is dropped, on the
// whole page, unless both halves fall on controls that are made to be repeated. They have `data-repeats`.
// Besides, a click or a key acts only on the position that was on the screen when it began.

import { onChange, state, update } from "./state.js";

const DOUBLE_CLICK_MS = 500;
const DOUBLE_PRESS_MS = 400;
const REACTION_MS = 250; // nobody has aimed at a position that is younger than this
const SAME_PLACE_PX = 24;
const KEYS_THAT_ACT = ["enter", " ", "r", "f"];
const FIELDS = "label, input, select"; // a label repeats its click on its field

/** Where moves are made. */
export const PLAYING_AREA = "#wheel, #prompt, #easel, #hints";

const isTouchScreen = matchMedia("(pointer: coarse)").matches;

/** The latest one. An `echo` is a second half that was let through: it may select, but not move. */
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

function isSecondHalf(click) {
  if (previous?.byKey !== click.byKey) return false;
  if (!click.byKey && Math.hypot(click.x - previous.x, click.y - previous.y) > SAME_PLACE_PX) return false;
  const soon = click.time - previous.time < (click.byKey ? DOUBLE_PRESS_MS : DOUBLE_CLICK_MS);
  if (click.position !== previous.position)
    return soon || click.count > 1 || click.time - painted.since < REACTION_MS;
  // A second tap on the tile or the cell that the first has selected confirms it.
  return (soon || click.count > 1) && !(click.onPainting && click.onPainting === previous.onPainting);
}

function onClick(event) {
  const { clientX: x, clientY: y, detail: count, timeStamp, target } = event;
  if (target.closest(FIELDS)) return;
  const byKey = count === 0;
  const click = {
    x,
    y,
    count,
    time: byKey ? timeStamp : pressed,
    byKey,
    position: state.position,
    onPainting: !byKey && target.closest("#painting [data-key]")?.dataset.key,
    repeats: Boolean(target.closest("[data-repeats]")),
  };
  gesture.echo = isSecondHalf(click);
  const isOnOldPosition =
    click.time < painted.since || (gesture.echo && click.position !== previous.position);
  const isAccident = gesture.echo && !(click.repeats && previous.repeats);
  if (isAccident || (isOnOldPosition && target.closest(PLAYING_AREA))) swallow(event);
  else if (!gesture.echo) previous = click;
}

/** A slider or a list acts as soon as the button goes down, which is before any click can be dropped. */
function onMouseDown(event) {
  if (!event.target.closest(FIELDS)) return;
  if (event.detail > 1 && previous) swallow(event);
  else previous = null;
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
  document.addEventListener("mousedown", onMouseDown, true);
  document.addEventListener("keydown", onKey, true);
  document.addEventListener("pointerdown", onPointer, true);
  onChange(awaitPaint);
}

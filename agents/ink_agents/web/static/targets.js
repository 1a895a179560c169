// The parts of a drawing that can be chosen, by pointer or by key.

import { svg } from "./dom.js";
import { state } from "./game.js";
import { square } from "./pieces.js";
import { pick } from "./selection.js";

/** `key` names the target in the server's list of choices, and lets focus survive a redraw. */
export function target(key, label, attributes, ...children) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (!event.repeat) attributes.onclick();
  };
  return svg(
    "g",
    { role: "button", tabindex: 0, "data-key": key, "aria-label": label, onkeydown, ...attributes },
    children,
  );
}

/** A frame around a cell or a tile that the next move may name. */
export function frame(key, label, size) {
  const picked = state.picked.includes(key);
  const hinted = state.shownHint?.steps[0].targets.includes(key);
  return target(
    key,
    label,
    { class: `target ${hinted ? "hinted" : ""}`, "aria-pressed": picked, onclick: () => pick(key) },
    square(size, { class: "halo" }),
    square(size, { class: "edge" }),
  );
}

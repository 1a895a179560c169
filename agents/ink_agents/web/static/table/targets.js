// The parts of a drawing that can be chosen, by pointer or by key.

import { svg } from "../base/dom.js";
import { square } from "../base/pieces.js";
import { pick } from "../model/selection.js";
import { state } from "../model/state.js";

/** `key` names the target in the server's list of choices, and lets focus survive a redraw. */
export const target = (key, label, attributes, ...children) =>
  svg("g", { role: "button", tabindex: 0, "data-key": key, "aria-label": label, ...attributes }, children);

/** A frame around a cell or a tile that the next move may name. */
export function frame(key, label, size) {
  const hinted = state.line?.steps[0].targets.includes(key);
  return target(
    key,
    label,
    {
      class: `target ${hinted ? "hinted" : ""}`,
      "aria-pressed": state.picked.includes(key),
      onclick: () => pick(key),
    },
    square(size, { class: "halo" }),
    square(size, { class: "edge" }),
  );
}

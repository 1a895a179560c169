// The dialog that asks for one tile of a set-up.

import { byId, fill } from "../base/dom.js";
import { keypad } from "../base/keypad.js";
import { closeDialog, openDialog } from "../dialogs/dialogs.js";

let anyTile = false; // once a tile is not in the set, the next is unlikely to be

/** Resolves to the tile's text, or to null if the dialog is cancelled. */
export function chooseTile(title, tiles, asLaid = false) {
  const dialog = byId("tile-dialog");
  return new Promise((resolve) => {
    const onTile = (text, known) => {
      anyTile = !known;
      resolve(text);
      closeDialog(dialog);
    };
    fill("tile-title", title);
    fill("tile-keypad", keypad({ tiles, asLaid, anyTile, onTile }));
    dialog.addEventListener("closing", () => resolve(null), { once: true });
    openDialog(dialog.id);
  });
}

// The dialog in which the tiles of a box are typed in, and saved as a components file.

import { ask } from "../base/api.js";
import { button, byId, fill, html, refill } from "../base/dom.js";
import { onFile, saveFile } from "../base/files.js";
import { keypad } from "../base/keypad.js";
import { readTile } from "../base/notation.js";
import { picture, tile } from "../base/pieces.js";
import { countOf, tileName } from "../base/words.js";
import { reporting, whileOpen } from "../dialogs/dialogs.js";
import { enqueue } from "../model/game.js";
import { state } from "../model/state.js";
import { canUndoSet, changeSet, loadSet, typedSet } from "../model/tileset.js";

const PILES = { tiles: "For the bag", starting_tiles: "Starting tiles" };

const dialog = byId("set-dialog");
let [pile, atOpening] = ["tiles", ""];

const act = (task) => enqueue(() => reporting(dialog, whileOpen(dialog), task));

const change = (how) => act(() => changeSet(how).then(draw));

function drawKeypad() {
  const onTile = (text) => {
    change({ pile, add: text });
    drawKeypad();
  };
  refill(byId("set-keypad"), keypad({ tiles: [], onTile }));
}

function typedTile(text, index) {
  const onclick = () => change({ pile, remove: text });
  const attributes = { "aria-label": `Remove ${tileName(readTile(text))}`, onclick };
  return button(`typed ${index} ${text}`, attributes, picture(2, 2, tile(readTile(text))));
}

function draw() {
  const set = typedSet();
  const choose = (name) => () => {
    pile = name;
    draw();
  };
  const tab = ([name, label]) =>
    button(name, { "aria-pressed": pile === name, onclick: choose(name) }, `${label} (${set[name].length})`);
  const { name, tiles } = state.setup.box;
  const missing = tiles.length - set.tiles.length;
  refill(byId("set-piles"), Object.entries(PILES).map(tab));
  refill(byId("set-tiles"), set[pile].map(typedTile).reverse());
  fill(
    "set-note",
    "The latest comes first, and a tap removes a tile. Tiles that you enter in play join by themselves. ",
    missing > 0 &&
      `Until there are ${tiles.length}, a game fills the bag with ${countOf(missing, `${name} tile`)}.`,
  );
  if (document.activeElement !== byId("set-name")) byId("set-name").value = set.name;
  byId("set-undo").disabled = !canUndoSet();
}

async function save() {
  const { text } = await ask("write_set");
  saveFile("ink-components.toml", text);
}

export function connectSet() {
  dialog.addEventListener("opening", () => {
    atOpening = JSON.stringify(typedSet());
    drawKeypad();
    draw();
    change({});
  });
  dialog.addEventListener("closing", () => {
    enqueue(() => JSON.stringify(typedSet()) === atOpening || dialog.dispatchEvent(new Event("changed")));
  });
  byId("set-name").oninput = ({ target }) => change({ name: target.value });
  byId("set-undo").onclick = () => change({ undo: true });
  byId("set-clear").onclick = () => change({ clear: true });
  byId("set-save").onclick = () => act(save);
  onFile(byId("set-file"), (file) => act(() => loadSet(file).then(draw)));
}

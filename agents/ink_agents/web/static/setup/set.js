// The dialog in which the tiles of a box are typed in, and saved as a components file.

import { ask, upload } from "../base/api.js";
import { button, byId, fill, html, refill } from "../base/dom.js";
import { onFile, saveFile } from "../base/files.js";
import { keypad } from "../base/keypad.js";
import { readTile } from "../base/notation.js";
import { picture, tile } from "../base/pieces.js";
import { countOf, tileName } from "../base/words.js";
import { reporting, whileOpen } from "../dialogs/dialogs.js";
import { enqueue } from "../model/game.js";
import { state } from "../model/state.js";
import { emptySet, keepSet, previousSet, typedSet } from "../model/tileset.js";

const PILES = { tiles: "For the bag", starting_tiles: "Starting tiles" };

const dialog = byId("set-dialog");
let [pile, atOpening] = ["tiles", ""];

const act = (task) => enqueue(() => reporting(dialog, whileOpen(dialog), task));

function change(set, previous) {
  keepSet(set, previous);
  draw();
}

function add(text) {
  const [set, { most_tiles }] = [typedSet(), state.setup];
  if (set[pile].length >= most_tiles) throw new Error(`A set holds at most ${most_tiles} such tiles.`);
  change({ ...set, [pile]: [...set[pile], text] });
}

function drawKeypad() {
  const onTile = (text) => {
    act(() => add(text));
    drawKeypad();
  };
  refill(byId("set-keypad"), keypad({ tiles: [], onTile }));
}

function typedTile(text, index) {
  const remove = ({ detail }) =>
    detail < 2 && change({ ...typedSet(), [pile]: typedSet()[pile].toSpliced(index, 1) });
  const attributes = { "aria-label": `Remove ${tileName(readTile(text))}`, onclick: remove };
  return button(`typed ${index}`, attributes, picture(2, 2, tile(readTile(text))));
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
    "The latest comes first, and a tap removes a tile. ",
    missing > 0 &&
      `Until there are ${tiles.length}, a game fills the bag with ${countOf(missing, `${name} tile`)}.`,
  );
  byId("set-name").value = set.name;
  byId("set-undo").disabled = !previousSet();
}

async function save() {
  const { text } = await ask("write_set", { components: typedSet() });
  saveFile("ink-components.toml", text);
}

export function connectSet() {
  dialog.addEventListener("opening", () => {
    atOpening = JSON.stringify(typedSet());
    drawKeypad();
    draw();
  });
  dialog.addEventListener("closing", () => {
    if (JSON.stringify(typedSet()) !== atOpening) dialog.dispatchEvent(new Event("changed"));
  });
  byId("set-name").oninput = ({ target }) => keepSet({ ...typedSet(), name: target.value }, previousSet());
  byId("set-undo").onclick = () => change(previousSet(), null);
  byId("set-clear").onclick = () => typedSet().tiles.length && change(emptySet());
  byId("set-save").onclick = () => act(save);
  onFile(byId("set-file"), (file) => act(async () => change(await upload("read_set", file, {}))));
}

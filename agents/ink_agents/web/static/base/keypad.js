// A keypad on which a tile is entered cell by cell. It offers the tiles that fit as soon as they are few.

import { button, html, refill, svg } from "./dom.js";
import { BRIDGES, MARKS, readCell, readTile } from "./notation.js";
import { at, cell, cellOffset, picture, square, tile } from "./pieces.js";
import { COLOURS, CORNERS, cellName, tileName } from "./words.js";

const MOST_OFFERS = 4;
const KEYS = Object.keys(COLOURS).flatMap((colour) => MARKS.map((mark) => colour + mark));
const NONE_FITS = "No tile that can still come has that. If yours does, choose “Not in the set”.";

function progress(cells) {
  const drawn = (corner) =>
    corner < cells.length
      ? cell(readCell(cells[corner]), corner)
      : square(0.9, { class: corner === cells.length ? "slot next" : "slot" });
  const corners = CORNERS.map((_, corner) => at(...cellOffset(corner), drawn(corner)));
  return html("span", { class: "entered" }, picture(2, 2, svg("g", {}, corners)));
}

/**
 * `tiles` lists, for each tile that can still come, the ways in which it can lie. `onTile` gets the way that
 * the set writes it, or with `asLaid` the way that it was entered, and then whether it is of the set.
 * With `anyTile`, others are accepted from the start. With `quick`, the fourth cell of such a tile ends it,
 * unless it may have a bridge.
 */
export function keypad({ tiles, asLaid = false, anyTile = false, quick = false, onTile }) {
  const element = html("div", { class: "keypad" });
  let [cells, bridged] = [[], false];
  anyTile ||= !tiles.length;

  function fitting(start) {
    return tiles.flatMap((ways) =>
      ways
        .filter((way) => way.startsWith(start.join(" ")))
        .slice(0, asLaid ? undefined : 1)
        .map((way) => ({ way, text: asLaid ? way : ways[0], known: true })),
    );
  }

  function offers() {
    if (!anyTile || cells.length < 4) {
      const found = fitting(cells);
      return cells.length && found.length <= MOST_OFFERS ? found : [];
    }
    return ["", ...BRIDGES].map((bridge) => {
      const way = [...cells, bridge].join(" ").trim();
      const own = tiles.find((ways) => ways.includes(way));
      return { way, text: own && !asLaid ? own[0] : way, known: Boolean(own) };
    });
  }

  function add(word) {
    draw([...cells, word]);
    if (!quick || !anyTile || cells.length < 4) return;
    const [first, second, third, fourth] = cells.map(([colour]) => colour);
    const [plain] = offers();
    if (!bridged && first !== fourth && second !== third) onTile(plain.text, plain.known);
  }

  function key(word) {
    const fits = cells.length < 4 && (anyTile || fitting([...cells, word]).length > 0);
    const onclick = () => (fits ? add(word) : cells.length < 4 && draw(cells, NONE_FITS));
    const face = readCell(word);
    const attributes = { "aria-label": cellName(face), "aria-disabled": !fits, "data-repeats": "", onclick };
    return button(`key ${word}`, attributes, picture(1, 1, cell(face)));
  }

  const offer = ({ way, text, known }) =>
    button(
      `offer ${way}`,
      { class: "offer", "aria-label": tileName(readTile(way)), onclick: () => onTile(text, known) },
      picture(2, 2, tile(readTile(way))),
    );

  function toggle(name, label, pressed, flip) {
    const onclick = () => {
      flip();
      draw(cells);
    };
    return button(name, { "aria-pressed": pressed, onclick }, label);
  }

  const erase = () => draw(cells.slice(0, -1));

  function draw(entered, refusal) {
    cells = entered;
    const found = offers();
    const next = cells.length < 4 ? `Tap the ${CORNERS[cells.length]} cell` : "None that can come fits";
    const say = found.length ? `Tap your tile${cells.length < 4 ? ", or its next cell" : ""}` : next;
    refill(
      element,
      html("div", { class: "keys" }, KEYS.map(key)),
      html(
        "div",
        { class: "entry" },
        progress(cells),
        button("erase", { "aria-disabled": !cells.length, "data-repeats": "", onclick: erase }, "Back"),
        tiles.length > 0 && toggle("any", "Not in the set", anyTile, () => (anyTile = !anyTile)),
        quick && anyTile && toggle("bridge", "Bridge", bridged, () => (bridged = !bridged)),
      ),
      html("div", { class: "offers" }, found.map(offer)),
      html("p", { class: refusal ? "refusal" : "faded", role: "status" }, refusal ?? `${say}.`),
    );
  }

  draw([]);
  return element;
}

// The tiles of a set-up: the wheel, the painting and the trays, and the tools that change them.

import { button, html, svg } from "../base/dom.js";
import { readTile } from "../base/notation.js";
import { at, cellOffset, lettering, square, tile } from "../base/pieces.js";
import { CORNERS, placeName, tileName } from "../base/words.js";
import { atTile, viewBoxOf } from "../table/board.js";
import { target } from "../table/targets.js";
import { chooseTile } from "./chooser.js";

const TOOLS = { tile: "Tile", bottle: "Bottle", token: "Token", remove: "Remove" };

let tool = "tile";

function choosing(key, label, size, onclick, ...children) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.currentTarget.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  };
  const edges = [square(size, { class: "halo" }), square(size, { class: "edge" })];
  return target(key, label, { class: "target", onclick, onkeydown }, edges, children);
}

/** A token that is taken off again bares the cell of `face`. */
function toggled(text, corner, face) {
  const words = text.split(" ");
  const [colour, mark, bottle] = words[corner];
  const bare = face?.split(" ")[corner] ?? `${colour}.`;
  if (tool === "token") return words.with(corner, mark === "x" ? bare : `${colour}x`).join(" ");
  return mark === "x" ? text : words.with(corner, `${colour}${mark}${bottle ? "" : "*"}`).join(" ");
}

/**
 * One place for a tile, about its centre. `enter` asks for its tile, `put` takes a function from its tile to
 * another or to null, and `takes` lists the tools that act on its cells.
 */
function slot({ key, label, text, face, size = 2, enter, put, takes = [] }) {
  if (!text) return choosing(key, label, size, enter, lettering("+", 0.4 * size + 0.2, "quiet"));
  const cell = (name, corner) => {
    const change = (now) => toggled(now, corner, face);
    return at(
      ...cellOffset(corner),
      choosing(`${key} ${corner}`, `${label}, ${name}`, 0.9, () => put(change)),
    );
  };
  const act = tool === "remove" ? () => put(() => null) : enter;
  const whole = choosing(key, `${label}: ${tileName(readTile(text))}`, 2, act);
  return [tile(readTile(text)), takes.includes(tool) ? CORNERS.map(cell) : whole];
}

const framed = (drawing, caption) =>
  html(
    "figure",
    {},
    svg("svg", { viewBox: "-1.1 -1.1 2.2 2.2" }, drawing),
    caption && html("figcaption", {}, caption),
  );

export function tools({ draw }) {
  const choose = (name) => () => {
    tool = name;
    draw();
  };
  const buttons = Object.entries(TOOLS).map(([name, label]) =>
    button(`tool ${name}`, { "aria-pressed": tool === name, onclick: choose(name) }, label),
  );
  return html("div", { class: "row choice tools", role: "group", "aria-label": "What a tap does" }, buttons);
}

/** Entering one tile leads on to the next empty quill. */
async function enterWheel({ edit, offered }, index) {
  const text = await chooseTile(`The tile at quill ${index + 1}`, offered.tiles);
  if (!text) return;
  const next = await edit(({ wheel }) => ({ wheel: wheel.with(index, text) }));
  if (next.draft.wheel[index + 1] === null) await enterWheel({ ...next, edit }, index + 1);
}

export function wheel(editor) {
  const quill = (text, index) => {
    const label = `Quill ${index + 1}`;
    const put = (change) =>
      editor.edit(({ wheel }) => ({ wheel: wheel.with(index, wheel[index] && change(wheel[index])) }));
    const enter = () => enterWheel(editor, index);
    return framed(slot({ key: `wheel ${index + 1}`, label, text, enter, put, takes: ["bottle"] }), label);
  };
  return html("div", { class: "trays" }, editor.draft.wheel.map(quill));
}

export function tray({ draft, offered, edit }, name) {
  const each = (text, index) => {
    // A tap that was aimed at a tile which has gone since must not meet the next.
    const put = (change) =>
      edit(
        (now) =>
          (now[name][index] ?? null) === text && {
            [name]: now[name].toSpliced(index, 1, change(text)).filter(Boolean),
          },
      );
    const enter = async () => {
      const chosen = await chooseTile(`A ${name} tile`, offered.tiles);
      if (chosen) put(() => chosen);
    };
    const label = text ? `The ${name} tile ${index + 1}` : `Add a ${name} tile`;
    return framed(
      slot({
        key: `${name} ${index + 1}`,
        label,
        text,
        enter,
        put,
        takes: name === "reserved" ? ["bottle"] : [],
      }),
    );
  };
  return html("div", { class: "trays" }, [...draft[name], null].map(each));
}

function laid({ offered, edit }, [place, text, face], title, tiles) {
  /** `replace` maps the entry of this place to a list of entries. */
  const change = (replace) =>
    edit(({ painting }) => {
      const all = painting.some(([other]) => other === place) ? painting : [...painting, [place]];
      return { painting: all.flatMap((entry) => (entry[0] === place ? replace(entry) : [entry])) };
    });
  const put = (how) => change(([, now]) => (now && how(now) ? [[place, how(now), face]] : []));
  const enter = async () => {
    const chosen = await chooseTile(title, tiles ?? [...offered.starting_tiles, ...offered.tiles], true);
    if (chosen) change(() => [[place, chosen, chosen]]);
  };
  return { key: `laid ${place}`, label: `Tile at ${placeName(place)}`, text, face, enter, put };
}

export function startingTile(editor) {
  const entry = editor.draft.painting[0] ?? ["0,0"];
  tool = "tile";
  const drawing = slot(laid(editor, entry, "Your starting tile, as it lies", editor.offered.starting_tiles));
  return html("div", { class: "trays" }, framed(drawing));
}

export function painting(editor) {
  const { draft, offered } = editor;
  const corners = draft.painting.map(([place]) => place.split(",").map(Number));
  const viewBox = viewBoxOf(
    corners.map(([row, column]) => ({ row, column })),
    tool === "tile" ? 1.6 : 0.2,
  );
  const each = (entry) =>
    atTile(
      entry[0],
      slot({ ...laid(editor, entry, "The tile, as it lies"), size: 0.8, takes: ["bottle", "token"] }),
    );
  const sites = tool === "tile" ? offered.sites.map((place) => [place]) : [];
  return svg(
    "svg",
    { id: "sketch", viewBox, role: "group", "aria-label": "Painting" },
    [...draft.painting, ...sites].map(each),
  );
}

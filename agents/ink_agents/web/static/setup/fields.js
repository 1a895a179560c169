// The fields of a set-up. An `editor` holds the `draft`, what is `offered` next, and `edit`, which changes it.

import { button, html } from "../base/dom.js";
import { chip } from "../base/pieces.js";
import { COLOURS, capital, countOf, effectTitle, levelName } from "../base/words.js";
import { state } from "../model/state.js";
import { typedSet } from "../model/tileset.js";
import { painting, startingTile, tools, tray, wheel } from "./layout.js";

const upTo = (last, first = 0) =>
  Array.from({ length: last - first + 1 }, (_, index) => [first + index, first + index]);
const grid = (...children) => html("div", { class: "fields" }, children);
const part = (title, ...children) => [html("h3", {}, title), children];
const note = (text) => html("p", { class: "faded" }, text);

/** `options` holds pairs of a value and its name. */
function select(key, label, value, options, onValue) {
  const all = options.some(([each]) => each === value) ? options : [[value, value], ...options];
  const onchange = ({ target }) => onValue(all[target.selectedIndex][0]);
  const listed = all.map(([each, name]) =>
    html("option", { value: each, selected: each === value ? "" : null }, name),
  );
  return html("label", {}, label, html("select", { "data-key": key, onchange }, listed));
}

const field = ({ draft, edit }, key, label, options) =>
  select(key, label, draft[key], options, (value) => edit(() => ({ [key]: value })));

function tileSet({ draft, offered, edit }) {
  const sets = { served: null, typed: typedSet(), own: draft.components };
  const chosen = Object.keys(sets).find((name) => JSON.stringify(sets[name]) === JSON.stringify(sets.own));
  const named = (key, { name, tiles }) => [key, `${name} (${countOf(tiles.length, "tile")})`];
  const options = [
    named("served", state.setup.box),
    sets.typed.tiles.length > 0 && named("typed", sets.typed),
    chosen === "own" && named("own", sets.own),
  ];
  return [
    grid(
      select("set", "Tiles", chosen, options.filter(Boolean), (name) =>
        edit(() => ({ components: sets[name] })),
      ),
      button("type", { "data-opens": "set-dialog" }, "Type in your tiles"),
    ),
    note(
      `The advice assumes that the bag holds the tiles of the set “${offered.name}” that have not been seen, ` +
        "each as likely as any other. The standard faces are not those of the box, so its tiles are accepted " +
        "too, and the advice is better once you have typed them in.",
    ),
  ];
}

function cards({ draft, offered, edit }) {
  const options = offered.effects.map((effect) => [effect, effectTitle(effect)]);
  return draft.cards.map((effect, slot) =>
    select(`card ${slot}`, `Bonus under ${slot + 4}`, effect, options, (value) =>
      edit((now) => ({ cards: now.cards.with(slot, value) })),
    ),
  );
}

/** Colours in the order in which they were turned up. */
function turnedUp({ draft, offered, edit }, key, label) {
  const change = (how) => () => edit((now) => ({ [key]: how(now[key]) }));
  const add = (colour) =>
    button(
      `${key} ${colour}`,
      { "data-repeats": "", onclick: change((letters) => letters + colour) },
      chip(colour),
    );
  const back = { "data-repeats": "", onclick: change((letters) => letters.slice(0, -1)) };
  return html(
    "div",
    { class: "turned-up", role: "group", "aria-label": label },
    html("p", {}, `${label}: `, draft[key] ? [...draft[key]].map(chip) : "none"),
    html(
      "div",
      { class: "row" },
      offered[key === "unordered" ? "sumi_cards" : key].map(add),
      draft[key] && button(`${key} back`, back, "Back"),
    ),
  );
}

function supplies(editor) {
  const box = editor.draft.components ?? state.setup.box;
  const kinds = (key, most, name) =>
    Object.entries(editor.draft[key]).map(([kind, count]) =>
      select(`${key} ${kind}`, name(kind), count, upTo(most[kind]), (value) =>
        editor.edit((now) => ({ [key]: { ...now[key], [kind]: value } })),
      ),
    );
  return html(
    "div",
    { class: "fields small" },
    kinds("squares", box.squares_per_colour, (colour) => `${capital(COLOURS[colour])} squares`),
    kinds("number_tokens", box.number_tokens, (number) => `Number ${number}`),
    field(editor, "spot_tokens", "Spot tokens", upTo(box.spot_tokens)),
  );
}

function underWay(editor) {
  const { draft } = editor;
  const box = draft.components ?? state.setup.box;
  const { turns } = state.setup.levels.find(({ name }) => name === draft.level);
  const quills = upTo(draft.wheel.length, 1);
  return [
    part(
      "At the start of your turn, after Sumi's",
      html(
        "div",
        { class: "fields small" },
        field(editor, "turn", "Turn", upTo(turns, 1)),
        field(editor, "inkwell", "Your quill", [[0, "START"], ...quills]),
        field(editor, "sumi_inkwell", "Sumi's quill", quills),
        field(editor, "palette_bottles", "Palette bottles", upTo(box.palette_bottles)),
        field(editor, "wild_bottles", "Wild bottles", upTo(box.palette_bottles + box.wild_bottles)),
      ),
      draft.unordered && turnedUp(editor, "unordered", "X tokens that came earlier, in an unknown order"),
      turnedUp(editor, "sumi_cards", "Sumi's cards so far, the latest last"),
      turnedUp(editor, "tokens", "The tokens you have drawn, the X token first"),
    ),
    html(
      "div",
      { class: "layout" },
      tools(editor),
      part("The wheel", wheel(editor)),
      part(
        "Your painting",
        note("Enter a cell under a square, a spot or a number as it looks now."),
        painting(editor),
      ),
      part("Reserved tiles", tray(editor, "reserved")),
      part("Other tiles that have left the bag, such as Sumi's discards", tray(editor, "discarded")),
      note(`That leaves ${countOf(editor.offered.bag_count, "tile")} in the bag.`),
    ),
    part("Left in the supply", supplies(editor)),
  ];
}

export function fields(editor) {
  const { of, draft, offered, edit } = editor;
  const mode = (under_way, name) =>
    button(
      name,
      { "aria-pressed": draft.under_way === under_way, onclick: () => edit(() => ({ under_way })) },
      name,
    );
  const palettes = offered.palettes.map((pair) => [
    pair,
    capital([...pair].map((each) => COLOURS[each]).join(" and ")),
  ]);
  return [
    !of && html("div", { class: "row choice" }, mode(false, "A new game"), mode(true, "A game under way")),
    grid(
      field(
        editor,
        "level",
        "Level",
        state.setup.levels.map((level) => [level.name, levelName(level)]),
      ),
      field(editor, "palette", "Palette card", palettes),
      cards(editor),
    ),
    tileSet(editor),
    draft.under_way
      ? underWay(editor)
      : part(
          "Your starting tile",
          startingTile(editor),
          note("The page then asks for the wheel and Sumi's card."),
        ),
  ];
}

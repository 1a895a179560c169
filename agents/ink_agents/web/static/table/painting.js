// The painting, what can be chosen in it, and the preview of the tile in hand.

import { announce, byId, fill, svg } from "../base/dom.js";
import { at, badge, lettering, square, tile } from "../base/pieces.js";
import { cellName, completionsText, placeName, seatName } from "../base/words.js";
import { asksForCells, scene } from "../model/scene.js";
import { openButtons, openTargets, pickSite, placementAt } from "../model/selection.js";
import { state, update } from "../model/state.js";
import { atCell, atTile, cellsOf, laidTiles, placeOf, viewBoxOf } from "./board.js";
import { fixer } from "./fixing.js";
import { ghosts, paintingMarks } from "./marks.js";
import { frame, target } from "./targets.js";

// Margins around the painting, in cells. A narrow screen lets a tile that is tried overhang.
const MARGINS = { wide: 2.1, narrow: 1.5, choosingCells: 0.15 };

/** Around each free objective, an arc for each cell it needs, lit for those that its area has. */
function progress(painting, areas) {
  const objectives = cellsOf(painting).filter(([, cell]) => cell.number && !cell.bottle);
  return objectives.map(([place, { number }]) => {
    const size = areas.find((area) => area.includes(place)).length;
    const lit = Array(Math.min(size, number)).fill("8 2").join(" ");
    const arcs = {
      class: "progress",
      r: 0.25,
      pathLength: 10 * number,
      "stroke-dasharray": `${lit} 0 100`,
      transform: "rotate(-85)",
    };
    return atCell(
      place,
      svg("circle", arcs),
      svg(
        "circle",
        { class: "tip", r: 0.3 },
        svg("title", {}, `Its area has ${size} of the ${number} cells needed`),
      ),
    );
  });
}

/** While completing, the areas matter as much as the objectives, so nothing fades. */
function veils(painting, open) {
  const cells = cellsOf(painting);
  const others = cells.filter(([place]) => !open.has(`cell ${place}`));
  const fading = others.length < cells.length && state.position.view.phase !== "completing";
  return fading && others.map(([place]) => atCell(place, square(1, { class: "veil", rx: 0 })));
}

const frames = (painting, open) => [
  cellsOf(painting)
    .filter(([place]) => open.has(`cell ${place}`))
    .map(([place, cell]) =>
      atCell(place, frame(`cell ${place}`, `${cellName(cell)}, ${placeName(place)}`, 0.9)),
    ),
  painting
    .map(placeOf)
    .filter((place) => open.has(`tile ${place}`))
    .map((place) => atTile(place, frame(`tile ${place}`, `Tile at ${placeName(place)}`, 1.88))),
];

function fixers(painting) {
  const isIdle = !state.position.placing && !asksForCells(state.position) && !state.line;
  return painting
    .map(placeOf)
    .map((place) => atTile(place, fixer(`tile ${place}`, `Tile at ${placeName(place)}`, isIdle)));
}

const placeIn = (target) => target.split(" ")[1];

/** The letters that tie objectives to their buttons. */
function tags() {
  const tagged = new Map(
    state.position.choices.filter(({ tag }) => tag).map(({ tag, targets }) => [tag, targets[0]]),
  );
  return [...tagged].map(([tag, target]) => atCell(placeIn(target), at(-0.42, -0.42, badge(tag))));
}

const completesSomehow = (site) =>
  Object.values(state.position.placing.sites[site]).some(({ completes }) => completes.length);

const isHinted = (site) => state.line?.steps[0].targets[0] === `site ${site}`;

function siteDot(site) {
  const [best] = placementAt(site).completes;
  const preview = () => state.site === site || update({ site });
  return atTile(
    site,
    target(
      `site ${site}`,
      `Place at ${placeName(site)}${best ? `, completing ${best.bottles} bottles` : ""}`,
      {
        class: `site ${best ? "completes" : completesSomehow(site) ? "promising" : ""} ${isHinted(site) ? "hinted" : ""}`,
        // Enter lays the tile where it is shown, even if the mouse has drawn it away from the focus.
        onclick: ({ detail }) => pickSite(detail === 0 ? (state.site ?? site) : site),
        onpointermove: (event) => event.pointerType === "mouse" && preview(),
        onkeyfocus: preview,
      },
      square(isHinted(site) ? 2 : 1, { class: "reach" }),
      svg("circle", { r: best ? 0.27 : 0.13 }),
      best && lettering(best.bottles, 0.36),
    ),
  );
}

/** A finger that misses every dot tries the tile at one close by. */
const surround = (site) =>
  atTile(site, svg("circle", { class: "tip", r: 1.2, onclick: () => update({ site }) }));

/** The hinted site comes last, so that all of its tile is one target. */
function siteDots() {
  const sites = Object.keys(state.position.placing?.sites ?? {}).sort(
    (one, other) => isHinted(one) - isHinted(other),
  );
  return [state.narrow && sites.map(surround), sites.map(siteDot)];
}

/** It depends on the position and the advice alone, so nothing shifts as a move is chosen or a line is walked. */
function viewBox(seat) {
  const { position, advice, narrow } = state;
  const laid = advice?.lines.flatMap(({ steps }) => steps.flatMap((step) => step.laid ?? []));
  const margin = MARGINS[!narrow ? "wide" : asksForCells(position) ? "choosingCells" : "narrow"];
  return viewBoxOf(position.view.seats[seat].painting, margin, laid);
}

export function drawPainting() {
  const { view, areas, seat, deciding, marks } = scene();
  const { painting } = view.seats[seat];
  const open = deciding ? openTargets() : new Set();
  byId("painting").setAttribute("viewBox", viewBox(seat));
  fill(
    "painting",
    laidTiles(painting),
    progress(painting, areas),
    !state.line && veils(painting, open),
    deciding && siteDots(),
    ghosts(marks),
    frames(painting, open),
    fixers(painting),
    svg("g", { id: "preview" }),
    paintingMarks(marks, seat),
    deciding && tags(),
  );
}

/** The area of the objective whose button is pointed at, or that has been picked. */
function pointedArea({ areas, view }) {
  const [target] = state.pointed?.targets ?? state.picked;
  return (
    (view.phase === "completing" && target && areas.find((area) => area.includes(placeIn(target)))) || []
  );
}

function placingCaption() {
  if (!state.site) return "Point at a dot, or tap it, to try the tile there.";
  const { completes } = placementAt(state.site);
  if (completes.length) return completionsText(completes);
  return completesSomehow(state.site)
    ? "Turned or flipped, it would complete an objective here."
    : "It completes nothing here.";
}

/** A later step that is only a button has no place on the table, so it is named here. */
function lineCaption() {
  const { line, advice } = state;
  const unmarked = line.steps.flatMap(({ targets, text }, index) =>
    index && !targets.length ? `Step ${index + 1}: ${text}.` : [],
  );
  if (unmarked.length) return unmarked.join(" ");
  if (advice.mistake) return "The move played is red, and the better one green.";
  return line.played ? "The moves played are marked in red." : "The champion's line is marked in green.";
}

function caption({ live, deciding }) {
  const { position, game, line, site, picked } = state;
  const { last, placing, view } = position;
  if (!live) return "A look ahead. Nothing has been played.";
  if (line && !picked.length && (!site || isHinted(site))) return lineCaption();
  const [unconfirmed] = picked.length ? openButtons().filter((choice) => !choice.button) : [];
  if (unconfirmed) return `${unconfirmed.text}?`;
  if (deciding && placing) return placingCaption();
  if (!last) return "The arcs around a number count the cells of its area.";
  return last.note ?? `${view.sumi ? "Last move" : seatName(last.player, game.agents)}: ${last.text}.`;
}

/** Drawn apart from the rest, so that the dots stay put under the pointer. */
export function drawPreview() {
  const shown = scene();
  const { orientation, position } = state;
  const site = shown.deciding && state.site;
  const gains = site
    ? placementAt(site).completes.flatMap(({ area }) => area)
    : shown.deciding
      ? pointedArea(shown)
      : [];
  const ghost = () => [
    square(2.08, { class: "shade" }),
    tile(position.placing.orientations[orientation].tile),
  ];
  fill(
    "preview",
    site && atTile(site, svg("g", { class: "ghost" }, ghost())),
    gains.map((place) => atCell(place, square(0.9, { class: "gain" }))),
  );
  const text = caption(shown);
  announce("caption", text);
  byId("caption").classList.toggle("notice", text === position.last?.note);
}

// The review: the chance of winning over the game, with its mistakes and its luck.

import { announce, button, byId, fill, html, svg } from "../base/dom.js";
import { percent } from "../base/words.js";
import { revisit } from "../model/coach.js";
import { departureFrom } from "../model/game.js";
import { state } from "../model/state.js";

const LUCK_ROW = 0.07; // draws are marked along the foot of the chart, clear of the mistakes that follow them

const share = (fraction) => `${100 * fraction}%`;
const points = (change) => `${change < 0 ? "−" : "+"}${Math.round(100 * Math.abs(change))}`;
const isChosen = (mistake) => mistake === state.advice?.mistake;

/** `curve` holds pairs of a number of moves and a chance. The chart stretches, and its markers do not. */
function chart({ curve, turns, mistakes, draws }) {
  const { moves } = state.review;
  const across = (cursor) => share(cursor / moves.length);
  const path = curve.map(([cursor, chance]) => `${cursor},${1 - chance}`).join(" ");
  const upright = (cursor, name) =>
    svg("line", { class: name, x1: across(cursor), x2: across(cursor), y2: "100%" });
  const marker = (cursor, chance, attributes, title, shape) =>
    svg(
      "svg",
      { x: across(cursor), y: share(1 - chance), ...attributes },
      svg("title", {}, title),
      svg("circle", { class: "reach", r: 13 }),
      shape,
    );
  const seek = ({ clientX }) => {
    const { x, width } = byId("plot").getBoundingClientRect();
    revisit(Math.round(moves.length * Math.max(0, Math.min(1, (clientX - x) / width))));
  };
  return svg(
    "svg",
    {
      id: "chart",
      role: "img",
      "aria-label": `The chance of winning, from ${percent(curve[0][1])} at the deal`,
    },
    svg("rect", { id: "plot", width: "100%", height: "100%", onclick: seek }),
    turns.map(({ turn, index }) => [
      upright(index, "grid"),
      turn % 2 === 1 && svg("text", { x: across(index), y: "100%", dx: -2, dy: 12 }, turn),
    ]),
    svg("line", { class: "grid", x2: "100%", y1: "50%", y2: "50%" }),
    [0, 0.5, 1].map((chance) =>
      svg("text", { class: "axis", x: -6, y: share(1 - chance), dy: 4 }, share(chance)),
    ),
    svg(
      "svg",
      { class: "curve", viewBox: `0 0 ${moves.length} 1`, preserveAspectRatio: "none" },
      svg("polygon", { points: `${curve[0][0]},1 ${path} ${moves.length},1` }),
      svg("polyline", { points: path }),
    ),
    upright(Math.min(state.game.cursor, departureFrom(moves) ?? moves.length), "cursor"),
    draws.map(({ index, luck, turn }) =>
      marker(
        index + 1,
        LUCK_ROW,
        { class: `draw ${luck > 0 ? "lucky" : "unlucky"}`, onclick: () => revisit(index + 1) },
        `Turn ${turn}: ${luck > 0 ? "a lucky" : "an unlucky"} draw, ${points(luck)} points`,
        svg("path", { d: luck > 0 ? "M0-7l6 11h-12z" : "M0 7l6-11h-12z" }),
      ),
    ),
    mistakes.map((mistake) =>
      marker(
        mistake.index,
        mistake.chance,
        {
          class: `mistake ${isChosen(mistake) ? "chosen" : ""}`,
          onclick: () => revisit(mistake.index, mistake),
        },
        `Turn ${mistake.turn}: a mistake that cost ${mistake.cost}`,
        svg("circle", { r: 5.5 }),
      ),
    ),
  );
}

const mistakeButton = (mistake) =>
  button(
    `mistake ${mistake.index}`,
    { "aria-pressed": isChosen(mistake), onclick: () => revisit(mistake.index, mistake) },
    html(
      "span",
      {},
      `Turn ${mistake.turn} `,
      html("b", {}, mistake.cost === "the game" ? "lost it " : `−${mistake.cost} `),
      html("small", {}, mistake.kind),
    ),
  );

const legend = () =>
  html(
    "p",
    { class: "legend faded" },
    [
      ["mistake", "●", "mistake"],
      ["lucky", "▲", "lucky"],
      ["unlucky", "▼", "unlucky draw"],
    ].map(([name, sign, meaning]) => html("span", {}, html("i", { class: name }, sign), ` ${meaning}`)),
  );

export function drawReview() {
  const { review, pending } = state;
  if (!review) return fill("review");
  const { analysis } = review;
  if (!analysis) {
    const wait = pending.includes("review")
      ? "The review will come once the search is compiled."
      : "Going through the game…";
    return announce("review", html("p", { class: "wait faded", role: "status" }, wait));
  }
  const { scrollLeft = 0, scrollTop = 0 } = byId("mistakes") ?? {};
  fill(
    "review",
    html(
      "h2",
      { title: `As judged by ${analysis.judge}` },
      analysis.has_chances ? "Chance of winning" : "Mistakes",
      button("explain", { "data-opens": "costs-dialog" }, "Points and turns?"),
    ),
    analysis.has_chances
      ? [legend(), chart(analysis)]
      : html(
          "p",
          { class: "faded" },
          "No chances are shown, since they have not been checked in such a game.",
        ),
    html(
      "div",
      { id: "mistakes" },
      analysis.mistakes.map(mistakeButton),
      !analysis.mistakes.length && html("p", { class: "faded" }, "No move was a clear mistake."),
    ),
  );
  byId("mistakes").scrollTo(scrollLeft, scrollTop);
}

// The lines of a hint or of a mistake, and the buttons that step through one or play it.

import { announce, button, byId, fill, html } from "../base/dom.js";
import { tilePicture } from "../base/pieces.js";
import { countOf, percent } from "../base/words.js";
import { playLine, putAway, stepLine } from "../model/coach.js";
import { showing, state, update } from "../model/state.js";

/** Chances that read the same tell nothing, so such lines are told apart by when the last bottle goes down. */
function isAboutPace({ lines }) {
  const readings = new Set(lines.map(({ chance }) => chance === null || percent(chance)));
  return readings.size < lines.length && lines.every(({ later }) => later !== null);
}

function pace({ later, chance }) {
  const verb = chance > 0.99 ? "Wins" : "Finishes";
  return later
    ? [`+${later.toFixed(1)}`, `${verb} about ${later.toFixed(1)} turns later`]
    : ["soonest", `${verb} soonest`];
}

/** A small word under a line's chance, and the same as a phrase. */
function remark(line) {
  if (state.advice.mistake) return [line.played ? "Played" : "Better"];
  return isAboutPace(state.advice) && !line.ending ? pace(line) : [];
}

const outcome = (line) => [remark(line)[1], line.outcome].filter(Boolean).join(" · ");

function lineButton(line, index) {
  const [label] = remark(line);
  return button(
    `line ${index}`,
    {
      class: `line ${line.played ? "played" : ""}`,
      "aria-pressed": line === state.line,
      onclick: () => update(showing(line)),
    },
    html(
      "b",
      {},
      line.ending ?? (line.chance === null ? `${index + 1}.` : percent(line.chance)),
      label && html("small", {}, label),
    ),
    html("span", {}, line.title, html("small", {}, outcome(line))),
  );
}

/** The marked line in words that can be followed at a real table. */
function directions({ steps }) {
  const step = ({ by_hand, laid }, index) =>
    html("li", { "aria-current": index === state.frame }, laid && tilePicture(laid.tile), `${by_hand}.`);
  return [
    html("ol", { class: "directions" }, steps.map(step)),
    steps.some(({ by_hand }) => by_hand.includes("row ")) &&
      html("p", { class: "faded" }, "Count the rows and columns of cells from your painting's top left."),
  ];
}

function stepper() {
  const { line, frame } = state;
  const last = frame ?? line.steps.length - 1;
  const step = (key, label, by, disabled, sign) =>
    button(
      key,
      {
        "aria-label": label,
        title: label,
        "aria-disabled": disabled,
        "data-repeats": "",
        onclick: () => stepLine(by),
      },
      sign,
    );
  return html(
    "div",
    { class: "stepper" },
    step("earlier", "Previous step", -1, frame === null, "‹"),
    step("later", "Show the next step", 1, frame === line.steps.length - 1, "Step ›"),
    button("follow", { class: "follow", onclick: () => playLine(last) }, `Play ${countOf(last + 1, "move")}`),
  );
}

function heading({ mistake, lines }) {
  if (mistake)
    return html("p", {}, html("b", {}, `Turn ${mistake.turn}: `), `this move cost ${mistake.cost}.`);
  const meaning =
    lines[0].chance === null
      ? "The champion's lines, its choice first. "
      : "The chance to win if the champion plays on. Its choice is first. ";
  return html("p", { class: "faded" }, meaning, state.position.assumption);
}

const retry = () =>
  button(
    "retry",
    { class: "retry", onclick: putAway },
    html("div", {}, "Try again", html("span", {}, " from here")),
  );

export function drawAdvice() {
  const { advice, line, thinking, pending } = state;
  if (thinking) {
    const wait = pending.includes("hints")
      ? "The hint will come once the search is compiled. You can play on."
      : "The champion is thinking…";
    return announce("hints", html("p", { class: "wait faded" }, wait));
  }
  if (!advice) return fill("hints");
  const { scrollTop = 0 } = byId("reading") ?? {};
  const buttons = advice.lines.map((each, index) => html("li", {}, lineButton(each, index)));
  fill(
    "hints",
    // This part scrolls, so that the buttons under it are always in sight.
    html(
      "div",
      { id: "reading" },
      heading(advice),
      html("ol", { class: "lines" }, buttons),
      line && directions(line),
    ),
    // A narrow screen has room for the words of one line only.
    line &&
      html(
        "p",
        { class: "summary", "aria-hidden": true },
        `${line.title}. `,
        html("small", {}, outcome(line)),
      ),
    line && stepper(),
    advice.mistake && retry(),
  );
  byId("reading").scrollTop = scrollTop;
}

// The lines of a hint or of a mistake, and the buttons that step through one or play it.

import { announce, button, fill, html } from "../base/dom.js";
import { countOf, percent } from "../base/words.js";
import { playLine, putAway, stepLine } from "../model/coach.js";
import { showing, state, update } from "../model/state.js";

function lineButton(line, index) {
  const label = state.advice.mistake ? (line.played ? "Played" : "Better") : null;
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
      line.chance === null ? `${index + 1}.` : percent(line.chance),
      label && html("small", {}, label),
    ),
    html("span", {}, line.title, html("small", {}, line.outcome)),
  );
}

function stepper() {
  const { line, frame } = state;
  const last = frame ?? line.steps.length - 1;
  const step = (key, label, by, disabled, sign) =>
    button(
      key,
      { "aria-label": label, title: label, "aria-disabled": disabled, onclick: () => stepLine(by) },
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
  if (mistake) return html("p", {}, html("b", {}, `Turn ${mistake.turn}: `), `this move cost ${mistake.cost}.`);
  const meaning =
    lines[0].chance === null
      ? "The champion's lines, its choice first. "
      : "The chance to win if the champion plays on. Its choice is first. ";
  return html("p", { class: "faded" }, meaning, state.position.assumption);
}

export function drawAdvice() {
  const { advice, line, thinking, pending } = state;
  if (thinking) {
    const wait = pending.includes("hints")
      ? "The hint will come once the search is compiled. You can play on."
      : "The champion is thinking…";
    return announce("hints", html("p", { class: "wait faded" }, wait));
  }
  fill(
    "hints",
    advice && [
      heading(advice),
      html(
        "ol",
        {},
        advice.lines.map((each, index) => html("li", {}, lineButton(each, index))),
      ),
      // A narrow screen has room for the words of one line only.
      line &&
        html(
          "p",
          { class: "summary", "aria-hidden": true },
          `${line.title}. `,
          html("small", {}, line.outcome),
        ),
      line && stepper(),
      advice.mistake &&
        button(
          "retry",
          { class: "retry", onclick: putAway },
          html("div", {}, "Try again", html("span", {}, " from here")),
        ),
    ],
  );
}

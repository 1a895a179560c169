// What the player is asked now, and the buttons that answer.

import { announce, button, byId, fill, html } from "../base/dom.js";
import { bottle, chip, picture, tile } from "../base/pieces.js";
import { capital, instruction, seatName, tileName } from "../base/words.js";
import { canReview, openReview } from "../model/coach.js";
import { sumiStands } from "../model/corrections.js";
import { dealFrom, play } from "../model/game.js";
import { asksForCells, scene } from "../model/scene.js";
import { cancel, openButtons, placementAt, reorient } from "../model/selection.js";
import { isOver, showing, state, update } from "../model/state.js";
import { answers } from "./asking.js";
import { canFix, fixingButtons, fixingQuestion, startFixing } from "./fixing.js";

const shortcut = (letter) => html("kbd", { "aria-hidden": true }, letter);

const completion = ({ tag, button: objective, bottles }) =>
  html(
    "span",
    { class: "completion" },
    tag && html("b", { class: "tag" }, tag),
    html("span", { class: "verb" }, "Complete the "),
    objective,
    html("small", {}, bottles, picture(0.8, 1, bottle(1, "wild"))),
  );

function choiceButton(choice) {
  const { move, text, colour, targets, bottles, tag } = choice;
  const marked = scene().marks.find(({ step, opens }) => opens && step.move === move);
  const [point, leave] = [choice, null].map((pointed) => () => bottles && update({ pointed }));
  const attributes = {
    class: `${targets.length ? "offer" : ""} ${marked ? `hinted ${marked.kind}` : ""} ${colour ? "colour" : ""}`,
    "aria-label": bottles && (tag ? `${tag}: ${text}` : text),
    onclick: () => play(move),
    onpointerenter: point,
    onpointerleave: leave,
    onkeyfocus: point,
  };
  const label = bottles ? completion(choice) : html("span", {}, choice.button ?? "Confirm");
  return button(move, attributes, colour && chip(colour), label);
}

const reorienting = (key, letter, how) =>
  button(
    key,
    { "aria-keyshortcuts": letter, "data-repeats": "", onclick: () => reorient(how) },
    capital(key),
    shortcut(letter),
  );

function placingButtons({ orientations }) {
  const face = orientations[state.orientation].tile;
  return [
    html(
      "span",
      {
        id: "hand",
        role: "img",
        "aria-label": `In hand: ${tileName(face)}`,
        onclick: () => canFix() && startFixing("hand"),
      },
      picture(2, 2, tile(face)),
    ),
    reorienting("turn", "R", "turned"),
    reorienting("flip", "F", "flipped"),
    button(
      "place",
      {
        class: "primary",
        disabled: state.site ? null : "",
        onclick: () => play(placementAt(state.site).move),
      },
      "Place",
    ),
  ];
}

function endingButtons({ id, record, table }) {
  const { levels } = state.setup;
  const place = levels.findIndex(({ name }) => name === record.level);
  const next = !table && place >= 0 && levels[place + 1];
  return [
    canReview() && button("study", { class: "primary", onclick: openReview }, "Review the game"),
    !table && button("same deal", { onclick: () => dealFrom("deal_again", { id }) }, "Same deal"),
    next && button("next level", { onclick: () => dealFrom("deal", { level: next.name }) }, "Next level"),
    button("again", { "data-opens": table ? "setup-dialog" : "new-dialog" }, "Play again"),
  ];
}

function actions({ live, deciding, view }) {
  const { position, game, line, picked } = state;
  if (!live) return button("leave", { onclick: () => update(showing(line)) }, "Back to the game");
  if (state.fixing) return fixingButtons();
  if (position.question) return answers(position.question);
  if (isOver()) return endingButtons(game);
  if (!deciding && (position.placing || asksForCells(position)))
    return button(
      "sit",
      { onclick: () => update({ pinned: view.player }) },
      `Show ${seatName(view.player, game.agents)}`,
    );
  if (position.placing) return placingButtons(position.placing);
  return [
    openButtons().map(choiceButton),
    picked.length > 0 && button("cancel", { onclick: cancel }, "Cancel"),
  ];
}

function question() {
  const { position, game, line, frame } = state;
  if (state.fixing) return fixingQuestion();
  if (sumiStands())
    return ["Where does Sumi's bottle really stand?", "Tap its cell on the wheel, as it was on that turn."];
  if (frame === null) return instruction(position, game.agents);
  const { by_hand, note } = line.steps[frame];
  return [`Step ${frame + 1} of ${line.steps.length}`, `${by_hand}. ${note ?? ""}`];
}

export function drawPrompt() {
  const shown = scene();
  const { phase, turn, last_turn } = shown.view;
  const [title, help] = question();
  const warning = turn === last_turn &&
    phase !== "over" && [" ", html("span", { class: "warning" }, "Last turn")];
  announce("instruction", html("h2", {}, title, warning), html("p", {}, help));
  byId("prompt").dataset.phase = phase;
  fill("actions", actions(shown));
}

/** What stands in for the question until there is a game. */
export function drawWait() {
  const compiling = state.pending.includes("rules") && !state.error;
  const wait = [
    html("h2", {}, "Preparing the game…"),
    html("p", {}, "The first start after installing compiles the rules."),
  ];
  announce("instruction", compiling && wait);
}

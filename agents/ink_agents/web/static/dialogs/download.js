// Saving a game as records, and a position.

import { Refusal, ask } from "../base/api.js";
import { saveFile } from "../base/files.js";
import { enqueue, upTo } from "../model/game.js";
import { sameMoves, state } from "../model/state.js";
import { mainLine, trueNotes } from "../model/variations.js";

const nameOf = ({ record, seed, table }, ...more) =>
  ["ink", table && "table", record.level, seed, ...more].filter(Boolean).join("-");

async function recordText(game, moves) {
  const { seed, table } = game;
  const line = { ...game.record, moves };
  const record = table ? await ask("export", { record: line }) : line;
  // Notes are JSON text and are spliced in as such, since a seed may be too large for a JavaScript number.
  const notes = Object.entries({ ...(seed !== null && { seed }), ...trueNotes({ ...game, record: line }) });
  const fields = notes.map(([key, text]) => `,${JSON.stringify(key)}:${text}`);
  return `${JSON.stringify(record).slice(0, -1)}${fields.join("")}}\n`;
}

/** A line of a real table has no record until its first wheel is entered, and must not hold up the others. */
async function saveLines(game, lines) {
  const results = await Promise.allSettled(lines.map((moves) => recordText(game, moves)));
  const texts = results.flatMap(({ value }) => value ?? []);
  const failure = results.find(({ reason }) => reason && !(texts.length && reason instanceof Refusal));
  if (failure) throw failure.reason;
  saveFile(`${nameOf(game)}.jsonl`, texts.join(""));
}

/** The line on the table. */
export const download = () => enqueue(() => saveLines(state.game, [state.game.record.moves]));

/** A record for each variation, after that of the game itself. */
export function downloadWhole(game) {
  const main = mainLine(game);
  return saveLines(game, [main, ...game.lines.filter((line) => !sameMoves(line, main))]);
}

export const savePosition = () =>
  enqueue(async () => {
    const position = await ask("snapshot", upTo(state.game));
    saveFile(`${nameOf(state.game, "turn", position.turn)}.json`, `${JSON.stringify(position, null, 1)}\n`);
  });

// Saving the game as a record.

import { html } from "../base/dom.js";
import { trueNotes } from "../model/game.js";
import { state } from "../model/state.js";

export function download() {
  const { record, seed } = state.game;
  // Notes are JSON text and are spliced in as such, since a seed may be too large for a JavaScript number.
  const notes = Object.entries({ ...(seed !== null && { seed }), ...trueNotes(state.game) });
  const fields = notes.map(([key, text]) => `,${JSON.stringify(key)}:${text}`);
  const text = `${JSON.stringify(record).slice(0, -1)}${fields.join("")}}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  html("a", { href, download: `${["ink", record.level, seed].filter(Boolean).join("-")}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

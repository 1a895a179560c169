// Saving a game as records, and a position.

import { ask } from "../base/api.js";
import { saveFile } from "../base/files.js";
import { enqueue, upTo } from "../model/game.js";
import { state } from "../model/state.js";

/** A record for each variation of the game `id`. That with `moves` comes first, or else the game itself. */
export async function downloadGame(id, moves) {
  const { name, text } = await ask("download", { id, moves });
  saveFile(name, text);
}

export const download = () => enqueue(() => downloadGame(state.game.id, state.game.record.moves));

export const savePosition = () =>
  enqueue(async () => {
    const { record, seed, table } = state.game;
    const position = await ask("snapshot", upTo(state.game));
    const name = ["ink", table && "table", record.level, seed, "turn", position.turn]
      .filter(Boolean)
      .join("-");
    saveFile(`${name}.json`, `${JSON.stringify(position, null, 1)}\n`);
  });

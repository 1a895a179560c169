// An entry in JavaScript: ink eval "exec:node examples/entry.js"
// It completes what it can, takes the nearest tile, and lays it anywhere.
const readline = require("node:readline");

const LIKED = ["complete", "fill", "take", "cross", "cover", "place"];

function choose({ moves, key }) {
  for (const verb of LIKED) {
    const fitting = moves.filter((move) => move.startsWith(verb));
    // `key` is a random number, and the same whenever the game is played again.
    if (fitting.length) return verb === "take" ? fitting[0] : fitting[key % fitting.length];
  }
  return moves[0];
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.moves) console.log(JSON.stringify({ move: choose(message) }));
  // Print for yourself with console.error.
});

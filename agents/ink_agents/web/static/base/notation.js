// Tiles as text, such as "P4 Bo* Rx G. nw-se": four cells, each with what lies on it, and perhaps a bridge.

export const MARKS = [".", "o", "3", "4", "5", "6", "7"];
export const BRIDGES = ["nw-se", "ne-sw"];

export function readCell([colour, sign, bottle]) {
  const mark = { ".": "plain", o: "spot", x: "token" }[sign] ?? "objective";
  return { colour, mark, number: Number(sign) || null, bottle: Boolean(bottle) };
}

export function readTile(text) {
  const words = text.split(" ");
  return { cells: words.slice(0, 4).map(readCell), bridge: words[4] ?? null };
}

// What the page says about pieces, bonuses and decisions.

export const COLOURS = { P: "purple", B: "blue", G: "green", Y: "yellow", R: "red" };
export const CORNERS = ["top left", "top right", "bottom left", "bottom right"];

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const countOf = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Rounding must not turn an estimate into a certainty. */
export const percent = (chance) =>
  chance < 0.01 ? "<1%" : chance > 0.99 ? ">99%" : `${Math.round(100 * chance)}%`;

export const levelName = ({ name, english, turns }) => `${capital(name)} (${english}), ${turns} turns`;

export const seatName = (player, agents) => `Player ${player}${agents[player] ? ` (${agents[player]})` : ""}`;

export const effectTitle = (effect) => capital(effect.replaceAll("_", " "));

// For each bonus: what it does, and how to play it.
const EFFECTS = {
  remove_bottle: ["Discard a bottle from a spot, to free that spot.", "Choose the bottle."],
  move_bottles: [
    "Twice: move a bottle from a spot to a free one, or make a palette bottle wild.",
    "Choose a bottle or a button.",
  ],
  colour_square: ["Turn a free cell into a plain one of any colour.", "Choose the cell, then the colour."],
  move_tile: ["Move a tile from the edge of your painting.", "Choose the tile."],
  reserve_tile: ["Set a tile from the wheel aside for a later turn.", "Choose it on the wheel."],
  donate_bottle: ["Put one of your bottles on a spot on the wheel.", "Choose the tile, then the spot."],
  spot_token: ["Turn a free plain cell into a spot.", "Choose the cell."],
  change_number: ["Give a free objective another number.", "Choose the objective, then the number."],
  draw_tile: ["Draw a tile from the bag and place it at once.", ""],
  smudge_opponents: ["Each opponent must lay a token.", ""],
};
export const effectText = (effect) => EFFECTS[effect]?.[0] ?? "";

export function cellName({ colour, mark, number, bottle }) {
  if (mark === "token") return "token";
  const kind = { plain: "cell", spot: "spot", objective: `objective ${number}` }[mark];
  return `${COLOURS[colour]} ${kind}${bottle ? " with a bottle" : ""}`;
}

export const tileName = ({ cells, bridge }) =>
  cells.map(cellName).join(", ") + (bridge ? ", with a bridge" : "");

export const placeName = (site) => `row ${site.replace(",", ", column ")}`;

/** What Sumi did, to follow her name. */
export const standName = ({ quill, corner }) =>
  corner === null
    ? `discarded the tile at quill ${quill}`
    : `put her bottle on the ${CORNERS[corner]} cell at quill ${quill}`;

export function completionsText(completes) {
  const parts = completes.map(
    ({ colour, number, bottles }) => `the ${COLOURS[colour]} ${number} (${countOf(bottles, "bottle")})`,
  );
  return `Here you can complete ${parts.join(", ")}.`;
}

function ending({ view, status }, agents) {
  if (!view.sumi)
    return [
      status,
      view.winners
        .map((player) => agents[player])
        .filter(Boolean)
        .join(", "),
    ];
  if (view.winners.length)
    return ["You win!", `Every bottle is placed, on turn ${view.turn} of ${view.last_turn}.`];
  const left = view.seats[0].palette_bottles + view.seats[0].wild_bottles;
  return ["Sumi wins", `The last turn has ended with ${countOf(left, "bottle")} left.`];
}

function getting({ view, choices }) {
  const offered = (kind) => choices.some(({ targets }) => targets[0]?.startsWith(kind));
  const reserved = offered("reserved");
  const ways = [
    offered("quill")
      ? `Choose one ahead${reserved ? ", or a reserved one" : " of your inkwell"}.`
      : reserved
        ? "None lies ahead, but one is reserved."
        : "None lies ahead of your inkwell.",
    view.seats[view.player].inkwell ? "Crossing costs a token." : "",
    "Passing makes two palette bottles wild.",
  ];
  return ["Get a tile", ways.join(" ")];
}

function covering({ view: { token } }) {
  const colour = COLOURS[token.colour];
  const need =
    token.kind === "X"
      ? `At least one must be ${colour}.`
      : `Both must be ${colour}, or one if no such pair exists.`;
  return [`Lay the ${colour} ${token.kind} token`, `Choose two neighbouring cells to blot out. ${need}`];
}

function asking({ question: { kind, quill, pile } }) {
  if (kind === "sumi") return ["Which card did Sumi turn up?", "The page then shows what she does with it."];
  if (kind === "token") return [`Which ${pile} token did you draw?`, "Choose its colour."];
  return [
    quill ? `Which tile came to quill ${quill}?` : "Which tile did you draw?",
    "Any way round will do.",
  ];
}

const INSTRUCTIONS = {
  asking,
  getting,
  covering,
  over: ending,
  crossed: () => ["Take a tile", "You are back on START, so any tile on the wheel is yours to choose."],
  placing: () => [
    "Place the tile",
    "Each dot is a place for its centre. Gold ones let you complete an objective.",
  ],
  completing: () => [
    "Complete an objective",
    "Choose the reserve that pays, or end the turn to let the area grow.",
  ],
  filling: () => [
    "Choose a spot",
    "This reserve has too few bottles for every spot. Choose where each one goes.",
  ],
  dropping: () => ["Put the bottle down", "Choose another free spot."],
  bonus: ({ view }) => [`Bonus: ${effectTitle(view.effect).toLowerCase()}`, EFFECTS[view.effect]?.join(" ")],
};

/** A title and a line of help for the decision at hand. */
export function instruction(position, agents) {
  const { phase, sumi, player } = position.view;
  const [title, help] = INSTRUCTIONS[phase](position, agents);
  return [sumi || phase === "over" ? title : `${seatName(player, agents)}: ${title}`, help];
}

/** Whether the tile at `quill` was drawn after Sumi had looked, in place of the one that she discarded. */
export const isRefill = ({ sumi, wheel, phase }, quill) =>
  sumi?.corner === null && sumi.inkwell === quill && Boolean(wheel[quill - 1]) && phase !== "over";

export function sumiStory(view) {
  const { sumi, turn } = view;
  if (!sumi.colour) return "She moves first, once the wheel is full.";
  const wish = `On ${turn % 2 ? "odd" : "even"} turns she wants ${sumi.wanted === "spot" ? "a spot" : "an objective"}. She drew ${COLOURS[sumi.colour]}`;
  if (sumi.corner !== null) return `${wish}, and put a bottle on one at quill ${sumi.inkwell}.`;
  const since = isRefill(view, sumi.inkwell) ? " Its new tile came afterwards." : "";
  return `${wish}, found none, and cleared quill ${sumi.inkwell}.${since}`;
}

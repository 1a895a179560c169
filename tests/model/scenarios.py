"""Seeded deals and policies that drive games into the corners of the rules."""

import random
from dataclasses import dataclass, field

import ink_env.components
from tests.model.table import TURNS

COLOURS = "PBGYR"
SOLO_EFFECTS = [
    "remove_bottle",
    "move_bottles",
    "colour_square",
    "move_tile",
    "reserve_tile",
    "spot_token",
    "change_number",
    "draw_tile",
]
EFFECTS = [*SOLO_EFFECTS, "donate_bottle", "smudge_opponents"]
# How much a policy likes each verb; the others have weight 1.
EAGER = {"pass": 0.02, "cross": 0.1, "done": 0.03, "skip": 0.1}


@dataclass(frozen=True)
class Scenario:
    colours: str = "PPPBBG"  # drawn from for each cell: few colours make large areas
    marks: str = "...ooo344567"
    bottles: tuple[int, ...] = (0, 3, 8, 12, 20)  # drawn from for each reserve
    tiles: tuple[int, ...] = (95,)
    effects: tuple[str, ...] = tuple(EFFECTS)
    tastes: dict[str, float] = field(default_factory=dict)
    players: tuple[int, ...] = (1, 2, 3, 4)
    games: int = 12  # at each number of players


SCENARIOS = {
    "rich": Scenario(),
    "five colours": Scenario(colours=COLOURS, marks=".oo3344", games=3),
    "few bottles": Scenario(colours="PPPPB", bottles=(1, 2, 3, 5)),
    "short bag": Scenario(tiles=(0, 1, 5, 7, 12, 20), bottles=(12, 30)),
    "many tokens": Scenario(
        effects=("move_tile", "move_tile", "smudge_opponents", "colour_square"),
        marks="...o4567",
        bottles=(20,),
        tastes={"cross": 1},
        games=3,
    ),
    "long": Scenario(
        colours="PPPPPPB",
        marks="......4456",
        bottles=(60,),
        tiles=(250,),
        effects=("draw_tile", "draw_tile", "move_tile"),
        games=2,
    ),
    "hoarding": Scenario(
        colours="P",
        marks="..44",
        bottles=(60,),
        tiles=(250,),
        effects=("reserve_tile",),
        tastes={"play": 0.05},
        players=(1, 2),
        games=1,
    ),
    "idle": Scenario(bottles=(30,), tastes={"pass": 5}, games=1),
}


def make_record(scenario, players, rng):
    """A record with no moves yet, and with components of its own."""

    def tile():
        cells = [rng.choice(scenario.colours) + rng.choice(scenario.marks) for _ in range(4)]
        return " ".join(cells + rng.choice([[], [], ["nw-se"], ["ne-sw"]]))

    def supply():
        return rng.choice([0, 1, 2, 9])

    effects = [effect for effect in scenario.effects if players > 1 or effect in SOLO_EFFECTS]
    cards = sorted(rng.sample(range(13, 1000), 4))
    box = ink_env.components.load_components().to_dict()
    box["blue_cards"] |= {str(card): rng.choice(effects) for card in cards}
    box["palette_bottles"] = rng.choice(scenario.bottles)
    box["wild_bottles"] = rng.choice(scenario.bottles) or int(not box["palette_bottles"])
    box["squares_per_colour"] = {colour: supply() for colour in COLOURS}
    box["number_tokens"] = {number: supply() for number in "34567"}
    box["spot_tokens"] = supply()
    tokens = scenario.colours + COLOURS
    deal = {
        "start": [tile() for _ in range(players)],
        "palettes": rng.sample(["PB", "PG", "PY", "BG", "YR"], players),
        "cards": cards,
        "bag": [tile() for _ in range(rng.choice(scenario.tiles))],
        "x_tokens": "".join(rng.choices(tokens, k=15)),
        "xx_tokens": "".join(rng.choices(tokens, k=10)),
    }
    level = {"level": rng.choice(list(TURNS))} if players == 1 else {}
    return {"format": 1, "players": players, **level, "deal": deal, "moves": [], "components": box}


def choose(moves, rng, tastes=None):
    """Draw a verb and then one of its moves, so that rare verbs are not drowned by common ones."""
    weights = EAGER | (tastes or {})
    verbs = sorted({move.split()[0] for move in moves})
    [verb] = rng.choices(verbs, [weights.get(verb, 1) for verb in verbs])
    moves = sorted(move for move in moves if move.split()[0] == verb)
    if verb == "place" and rng.random() < 0.7:
        moves = sorted(moves, key=_distance_from_start)[:24]  # compact paintings enclose tiles
    return rng.choice(moves)


def games(name, first_seed=0):
    """Yield (record, random generator) for each game of a scenario."""
    scenario = SCENARIOS[name]
    for players in scenario.players:
        for seed in range(first_seed, first_seed + scenario.games):
            rng = random.Random(f"{name} {players} {seed}")
            yield make_record(scenario, players, rng), rng


def _distance_from_start(placement):
    row, column = placement.split()[1].split(",")
    return int(row) ** 2 + int(column) ** 2

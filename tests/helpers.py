"""Set up positions for tests, through the public `Game` alone, and read printed commands."""

import json
import random
import shlex
import sys
from pathlib import Path

import ink_env
from ink_env.checks.commands import STOP_PARSING
from ink_env.components import load_components
from tests import processes

SAMPLES = Path(__file__).with_name("samples")
BLANK = "R. R. R. R."  # a tile on which neither Sumi nor a player can put a bottle


def prepared_record(
    bag=(BLANK,) * 60,
    *,
    players=1,
    level="principiante",
    start="Po Bo Go Y.",
    palettes=("PB", "PG", "PY", "PR"),
    cards=(1, 2, 7, 8),
    bonus=None,
    x_tokens="PBGYR" * 3,
    xx_tokens="PBGYR" * 2,
    moves=(),
    **components,
):
    """A record with a written deal.

    `start` is one tile for everybody, or a list. `bonus` is an effect to put under all four
    numbers, or a list of four. Other keywords replace keys of the standard components.
    """
    if bonus:
        cards = (101, 102, 103, 104)
        effects = [bonus] * 4 if isinstance(bonus, str) else bonus
        extra = dict(zip(map(str, cards), effects, strict=True))
        components["blue_cards"] = load_components().to_dict()["blue_cards"] | extra
    record = {"format": 1, "players": players}
    if players == 1:
        record["level"] = level
    record["deal"] = {
        "start": [start] * players if isinstance(start, str) else list(start),
        "palettes": list(palettes[:players]),
        "cards": list(cards),
        "bag": list(bag),
        "x_tokens": x_tokens,
        "xx_tokens": xx_tokens,
    }
    record["moves"] = list(moves)
    if components:
        record["components"] = load_components().to_dict() | components
    return record


def prepared_game(*args, **options):
    """The game of `prepared_record`."""
    return ink_env.Game.from_record(prepared_record(*args, **options))


def painted(picture, *, bridges=None, then=(BLANK,) * 60, players=2, **options):
    """A game in which player 0 has just laid the last tile of a picture, and completed nothing.

    The picture has 2 to 7 tiles, with `--` for no cell, and its first cell is 0,0. `bridges` maps
    a tile's corner to its bridge. The tiles come from quills 1, 2, ... while the others pass, and
    `then` is the rest of the bag.
    """
    tiles = _cut_into_tiles(picture, bridges or {})
    start = tiles.pop((0, 0))
    order = [(0, 0)]
    while len(order) <= len(tiles):
        order.append(next(new for new in tiles if new not in order and _touches(new, order)))
    bag = [tiles[corner] for corner in order[1:]] + list(then)
    game = prepared_game(bag, players=players, start=start, **options)
    for quill, (row, column) in enumerate(order[1:], 1):
        if quill > 1:
            next_turn(game)
        play(game, f"take {quill}", f"place {row},{column} 0")
    return game


def play(game, *moves):
    for move in moves:
        game.play(move)
    return game


def next_turn(game):
    """Decline and pass until player 0 is to get a tile."""
    while not game.over and not (game.player == 0 and "pass" in game.legal_moves()):
        game.play(next(move for move in ("skip", "done", "pass") if move in game.legal_moves()))
    return game


def offered(game, verb):
    """What follows the verb in each legal move that has it."""
    parts = (move.partition(" ") for move in game.legal_moves())
    return {rest for first, _, rest in parts if first == verb}


def play_randomly(game, seed=0, moves=10_000):
    """Play up to so many random moves, passing only when there is nothing else."""
    rng = random.Random(seed)
    for _ in range(moves):
        if game.over:
            break
        game.play(rng.choice(sorted(set(game.legal_moves()) - {"pass"}) or ["pass"]))
    return game


def words_of(command):
    """The words of a printed command. On Windows, cmd.exe itself is asked."""
    if sys.platform != "win32":
        return shlex.split(command)
    echo = f'"{sys.executable}" -I -S -c "import json, sys; print(json.dumps(sys.argv[1:]))"'
    words = json.loads(processes.run(f"{echo} {command}", shell=True).stdout)
    return [word for word in words if word != STOP_PARSING]


def commands_in(text):
    """The words of each of the printed commands that are to run one after another."""
    return [words_of(command) for command in text.split("\n" if sys.platform == "win32" else " && ")]


def _cut_into_tiles(picture, bridges):
    cells = {
        (row, column): word
        for row, line in enumerate(picture.strip().splitlines())
        for column, word in enumerate(line.split())
        if word != "--"
    }
    tiles = {}
    while cells:
        row, column = min(cells)
        words = [cells.pop((row + down, column + right)) for down in (0, 1) for right in (0, 1)]
        tiles[row, column] = " ".join([*words, bridges.get(f"{row},{column}", "")]).strip()
    return tiles


def _touches(corner, others):
    gaps = (sorted((abs(corner[0] - row), abs(corner[1] - column))) for row, column in others)
    return any(gap in ([0, 2], [1, 2]) for gap in gaps)

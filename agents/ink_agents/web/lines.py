"""Lines of play, for the page to mark on the table and to step through."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from ink_agents.web.previews import areas
from ink_agents.web.steps import Narrator
from ink_env import Game
from ink_env.render.view import Seat
from ink_env.render.words import count_of

_REVEALING = ("cross", "draw", "smudge")


def describe_lines(game: Game, lines: Sequence[tuple[Sequence[str], float | None]]) -> list[dict[str, Any]]:
    """Lines from `game`, each given as its moves and its chance. No two get the same title."""
    described = [_describe(game, moves, chance) for moves, chance in lines]
    titles = Counter(line["title"] for line in described)
    for line in described:
        if titles[line["title"]] > 1:
            line["title"] += f" ({line['steps'][0]['move']})"
    return described


def _describe(game: Game, moves: Sequence[str], chance: float | None) -> dict[str, Any]:
    """The line as far as the first move that reveals something. What it reveals is left out."""
    narrator, steps = Narrator(game.copy()), []
    start, player = narrator.view, game.player
    for move in moves:
        before, step = narrator.view, narrator.play(move)
        after = narrator.view
        scene = {
            "view": asdict(replace(before, seats=after.seats)),  # the wheel may have been refilled since
            "areas": [areas(narrator.game, after, seat) for seat in range(game.players)],
        }
        steps.append(asdict(replace(step, note=None) if move in _REVEALING else step) | scene)
        if move in _REVEALING or narrator.game.over or (after.turn, after.player) != (start.turn, player):
            break
    bottles = _score(narrator.view.seats[player]) - _score(start.seats[player])
    gains = [
        count_of(len(steps), "move"),
        count_of(bottles, "bottle") if bottles else "",
        "wins" if narrator.game.winners == [player] else "",
    ]
    outcome = ", ".join(filter(None, gains))
    return {"title": steps[0]["text"], "outcome": outcome, "chance": chance, "steps": steps}


def _score(seat: Seat) -> int:
    return seat.black_bottles - seat.palette_bottles - seat.wild_bottles

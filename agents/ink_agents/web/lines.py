"""Lines of play, for the page to mark on the table and to step through."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from ink_agents.web.previews import areas
from ink_agents.web.steps import Narrator
from ink_env import Game
from ink_env.render.view import Seat
from ink_env.render.words import count_of

_REVEALING = ("cross", "draw", "smudge")


class Line(NamedTuple):
    """Some moves, the chance of winning after them if it may be stated, and the turns that it leaves over."""

    moves: Sequence[str]
    chance: float | None
    margin: float | None = None


def describe_lines(game: Game, lines: Sequence[Line]) -> list[dict[str, Any]]:
    """The `lines` that begin in `game`. Those that would have one title get the exact words of their move.

    `later` is how many turns later a line is expected to place the last bottle than the soonest of them.
    """
    described = [_describe(game, line.moves, line.chance) for line in lines]
    titles = Counter(each["title"] for each in described)
    soonest = max((line.margin for line in lines if line.margin is not None), default=0.0)
    for line, each in zip(lines, described, strict=True):
        each["later"] = None if line.margin is None else round(soonest - line.margin, 1)
        if titles[each["title"]] > 1:
            each["title"] = each["steps"][0]["by_hand"]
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
    outcome = count_of(len(steps), "move") + (f", {count_of(bottles, 'bottle')}" if bottles else "")
    ending = None if not narrator.game.over else "Wins" if player in narrator.game.winners else "Loses"
    return {"title": steps[0]["text"], "outcome": outcome, "ending": ending, "chance": chance, "steps": steps}


def _score(seat: Seat) -> int:
    return seat.black_bottles - seat.palette_bottles - seat.wild_bottles

"""The analysis of a game, as the page charts it."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from ink_agents.analysis import GameAnalysis, MoveAnalysis
from ink_agents.analysis.results import TURNING_POINT
from ink_agents.web.lines import describe_lines
from ink_env import Game


def describe_review(
    record: dict[str, Any], analysis: GameAnalysis, places: Sequence[int] | None = None
) -> dict[str, Any]:
    """`index` counts the moves made before. `curve` pairs such a count with a chance, and steps at luck.

    At a real table it counts entries, and `places` has the index of each move and of the end.
    """
    at = places or range(len(analysis.moves) + 1)
    curve, draws = [], []
    turns: dict[int, int] = {}
    for index, move in enumerate(analysis.moves):
        turns.setdefault(move.turn, at[index])
        curve += [(at[index], move.chance), (at[index + 1], _chance_after(move))]
        if move.is_swing:
            draws.append({"index": at[index + 1] - 1, "turn": move.turn, "luck": move.luck})
    return {
        "judge": analysis.judge,
        "curve": [*curve, (at[len(analysis.moves)], analysis.final_chance)],
        "has_chances": analysis.calibrated,
        "turns": [{"turn": turn, "index": index} for turn, index in turns.items()],
        "draws": draws,
        "mistakes": [
            {"index": at[move.number - 1]} | _mistake(record, analysis, move) for move in analysis.mistakes()
        ],
    }


def _chance_after(move: MoveAnalysis) -> float | None:
    return None if move.chance is None or move.loss is None else move.chance - move.loss


def _mistake(record: dict[str, Any], analysis: GameAnalysis, move: MoveAnalysis) -> dict[str, Any]:
    """The line played stops short of the next mistake, so that its chance is true of it."""
    index, loss = move.number - 1, move.loss or 0
    sequel = takewhile(lambda later: not later.is_mistake, analysis.moves[move.number :])
    better, played = describe_lines(
        Game.from_record(record | {"moves": record["moves"][:index]}),
        [(move.line, move.chance), ([move.move, *(later.move for later in sequel)], _chance_after(move))],
    )
    return {
        "turn": move.turn,
        "kind": move.kind.replace("_", " "),
        "chance": move.chance,
        "cost": f"{100 * loss:.0f} points" if loss >= TURNING_POINT else f"{move.turns_lost:.1f} turns",
        "lines": [better, played | {"played": True}],
    }

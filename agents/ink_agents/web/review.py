"""The analysis of a game, as the page charts it."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from ink_agents.analysis import GameAnalysis, MoveAnalysis
from ink_agents.analysis.results import TURNING_POINT
from ink_agents.web.lines import Line, describe_lines
from ink_env import Game

Json = dict[str, Any]


def describe_review(
    parts: Sequence[tuple[Json, GameAnalysis]], has_chances: bool, places: Sequence[int] | None = None
) -> Json:
    """The review of a game that is given as the record and the analysis of each of its `parts`.

    `index` counts the moves made before. `curve` pairs such a count with a chance, and steps at luck. At a
    real table they count entries, and `places` has the index of each move and of the end. Without
    `has_chances` no chance is given, and mistakes cost turns.
    """
    moves = [(record, analysis, move) for record, analysis in parts for move in analysis.moves]
    at, last = places or range(len(moves) + 1), parts[-1][1]
    curve, draws, mistakes = [], [], []
    turns: dict[int, int] = {}
    for index, (record, analysis, move) in enumerate(moves):
        turns.setdefault(move.turn, at[index])
        curve += [(at[index], move.chance), (at[index + 1], _chance_after(move))]
        if move.is_swing:
            draws.append({"index": at[index + 1] - 1, "turn": move.turn, "luck": move.luck})
        if move.is_mistake:
            mistake = {"index": at[index]} | _mistake(record, analysis, move, has_chances)
            mistakes.append((move.severity, mistake))
    return {
        "judge": last.judge,
        "has_chances": has_chances,
        "curve": [*curve, (at[len(moves)], last.final_chance)] if has_chances else [],
        "turns": [{"turn": turn, "index": index} for turn, index in turns.items()],
        "draws": draws if has_chances else [],
        "mistakes": [mistake for _, mistake in sorted(mistakes, key=lambda each: -each[0])],
    }


def _chance_after(move: MoveAnalysis) -> float | None:
    return None if move.chance is None or move.loss is None else move.chance - move.loss


def _mistake(record: Json, analysis: GameAnalysis, move: MoveAnalysis, has_chances: bool) -> Json:
    """The line played stops short of the next mistake, so that its chance is true of it."""
    before, after = (move.chance, _chance_after(move)) if has_chances else (None, None)
    sequel = takewhile(lambda later: not later.is_mistake, analysis.moves[move.number :])
    better, played = describe_lines(
        Game.from_record(record | {"moves": record["moves"][: move.number - 1]}),
        [Line(move.line, before), Line([move.move, *(later.move for later in sequel)], after)],
    )
    if (better["ending"], played["ending"]) == ("Wins", "Loses"):
        cost = "the game"
    elif has_chances and (move.loss or 0) >= TURNING_POINT:
        cost = f"{100 * (move.loss or 0):.0f} points"
    else:
        cost = f"{move.turns_lost:.1f} turns"
    return {
        "turn": move.turn,
        "kind": move.kind.replace("_", " "),
        "chance": before,
        "cost": cost,
        "lines": [better, played | {"played": True}],
    }

"""Adding up many games in constant memory: where each agent loses its chances, and the worst blunders."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from scipy import special

from ink_agents.analysis.kinds import in_order
from ink_agents.analysis.results import COSTLY_TURNS, TURNING_POINT, GameAnalysis, MoveAnalysis
from ink_env import Game

BLUNDERS_KEPT = 8


class _Totals:
    """The losses of some of the moves of each game, such as those of one kind."""

    def __init__(self) -> None:
        self.decisions = self.mistakes = 0
        self.loss = self.turns_lost = self.squared_loss = self.squared_turns = 0.0

    def add(self, moves: Sequence[MoveAnalysis], is_calibrated: bool) -> None:
        """The moves of one game go together, so the intervals count each game once."""
        loss = sum(move.loss or 0 for move in moves) if is_calibrated else math.nan
        turns_lost = sum(move.turns_lost for move in moves)
        self.decisions += len(moves)
        self.mistakes += sum(move.is_mistake for move in moves)
        self.loss += loss
        self.turns_lost += turns_lost
        self.squared_loss += loss**2
        self.squared_turns += turns_lost**2

    def per_game(self, games: int) -> dict[str, Any]:
        return {
            "decisions": self.decisions / games,
            "mistakes": self.mistakes / games,
            "loss": _or_none(self.loss / games),
            "turns_lost": self.turns_lost / games,
            "loss_interval": _interval(self.loss, self.squared_loss, games, TURNING_POINT),
            "turns_lost_interval": _interval(self.turns_lost, self.squared_turns, games, COSTLY_TURNS),
        }


class _Player:
    """The games of one agent at one level."""

    def __init__(self) -> None:
        self.results: Counter[str] = Counter()
        self.whole = _Totals()
        self.by_kind: defaultdict[str, _Totals] = defaultdict(_Totals)
        self.by_turn: defaultdict[int, _Totals] = defaultdict(_Totals)
        self.luck = 0.0

    def add(self, game: GameAnalysis) -> None:
        self.results[game.result] += 1
        self.luck += math.nan if game.luck is None else game.luck
        self.whole.add(game.moves, game.calibrated)
        for kind in {move.kind for move in game.moves}:
            self.by_kind[kind].add([move for move in game.moves if move.kind == kind], game.calibrated)
        for turn in {move.turn for move in game.moves}:
            self.by_turn[turn].add([move for move in game.moves if move.turn == turn], game.calibrated)

    def to_dict(self) -> dict[str, Any]:
        games = self.results.total()
        return {
            "games": games,
            "won": self.results["won"],
            "unfinished": self.results["unfinished"],
            **self.whole.per_game(games),
            "luck": _or_none(self.luck / games),
            "by_kind": [
                {"kind": kind, **self.by_kind[kind].per_game(games)} for kind in in_order(set(self.by_kind))
            ],
            "by_turn": [
                {"turn": turn, **self.by_turn[turn].per_game(games)} for turn in sorted(self.by_turn)
            ],
        }


class Summary:
    """Games are added one by one. Each agent, task and level is kept apart, and its figures are per game.

    The games of `one_task` stay together, though it may deal them from several sets.
    """

    def __init__(self, one_task: bool = False) -> None:
        self._one_task = one_task
        self._players: defaultdict[tuple[str | None, str | None, int, str], _Player] = defaultdict(_Player)
        self._blunders: list[tuple[float, dict[str, Any]]] = []

    def add(self, number: int, record: Mapping[str, Any], game: GameAnalysis) -> None:
        """Count game `number` of a file. Its mistakes may join the blunders."""
        task = json.dumps(record["task"] if self._one_task else game.task, sort_keys=True)
        self._players[game.agent, game.level, game.turns, task].add(game)
        for move in game.mistakes():
            if len(self._blunders) == BLUNDERS_KEPT and move.severity <= self._blunders[-1][0]:
                break
            before = Game.from_record({**record, "moves": record["moves"][: move.number - 1]})
            facts = {"game": number, "agent": game.agent, "seed": game.seed}
            lines = {"line": list(move.line), "played": game.line_played(move), "record": before.record()}
            self._blunders.append((move.severity, facts | asdict(move) | lines))
            self._blunders.sort(key=lambda entry: -entry[0])
            del self._blunders[BLUNDERS_KEPT:]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        return {
            "agents": [
                {"agent": agent, "level": level, "turns": turns, "task": json.loads(task), **player.to_dict()}
                for (agent, level, turns, task), player in self._players.items()
            ],
            "blunders": [blunder for _, blunder in self._blunders],
        }


def _or_none(total: float) -> float | None:
    """A game without chances adds NaN, and so leaves the whole sum without them."""
    return None if math.isnan(total) else total


def _interval(total: float, squares: float, games: int, least_mistake: float) -> list[float] | None:
    """Student's 95% interval for a mean over games. One game has none.

    The spread is at least what one game with the `least_mistake` would give, so that the interval does not
    collapse where a few games happen to have lost nothing.
    """
    if games < 2 or math.isnan(total):
        return None
    mean = total / games
    variance = max((squares - games * mean**2) / (games - 1), least_mistake**2 / games)
    reach = float(special.stdtrit(games - 1, 0.975)) * math.sqrt(variance / games)
    return [max(mean - reach, 0.0), mean + reach]

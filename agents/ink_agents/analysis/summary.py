"""Adding up many games in constant memory: where each agent loses its chances, and the worst blunders."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ink_agents.analysis.kinds import in_order
from ink_agents.analysis.results import GameAnalysis, MoveAnalysis
from ink_env import Game

BLUNDERS_KEPT = 8
Z = 1.959964


class _Totals:
    """The losses of some moves."""

    def __init__(self) -> None:
        self.decisions = self.mistakes = 0
        self.loss = self.turns_lost = 0.0

    def add(self, move: MoveAnalysis, is_calibrated: bool) -> None:
        self.decisions += 1
        self.mistakes += move.is_mistake
        self.loss += _or_nan(move.loss if is_calibrated else None)
        self.turns_lost += move.turns_lost

    def per_game(self, games: int) -> dict[str, float | None]:
        return {name: _or_none(total / games) for name, total in vars(self).items()}


class _Player:
    """The games of one agent at one level."""

    def __init__(self) -> None:
        self.results: Counter[str] = Counter()
        self.whole = _Totals()
        self.by_kind: defaultdict[str, _Totals] = defaultdict(_Totals)
        self.by_turn: defaultdict[int, _Totals] = defaultdict(_Totals)
        self.luck = self.squared_loss = self.squared_turns = 0.0

    def add(self, game: GameAnalysis) -> None:
        self.results[game.result] += 1
        self.luck += _or_nan(game.luck)
        self.squared_loss += _or_nan(game.loss) ** 2
        self.squared_turns += game.turns_lost**2
        for move in game.moves:
            for totals in (self.whole, self.by_kind[move.kind], self.by_turn[move.turn]):
                totals.add(move, game.calibrated)

    def to_dict(self) -> dict[str, Any]:
        games = self.results.total()
        return {
            "games": games,
            "won": self.results["won"],
            "unfinished": self.results["unfinished"],
            **self.whole.per_game(games),
            "loss_interval": _interval(self.whole.loss, self.squared_loss, games),
            "turns_lost_interval": _interval(self.whole.turns_lost, self.squared_turns, games),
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


def _or_nan(figure: float | None) -> float:
    """So that one game without chances leaves the whole sum without them."""
    return math.nan if figure is None else figure


def _or_none(total: float) -> float | None:
    return None if math.isnan(total) else total


def _interval(total: float, squares: float, games: int) -> list[float] | None:
    """The 95% interval of a mean over games, by the normal approximation. One game has none."""
    if games < 2 or math.isnan(total):
        return None
    mean = total / games
    reach = Z * math.sqrt(max(squares / games - mean**2, 0) / (games - 1))
    return [max(mean - reach, 0.0), mean + reach]

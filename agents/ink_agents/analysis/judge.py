"""Judging the moves of one game.

At each decision the champion's search picks a variation. That variation, and the best one that begins with
the move played, are then appraised in the same fresh futures. So the luck of those futures cancels, and the
search's pick gains nothing from having looked good in its own. A line's appraisal is a mean over redrawn
reveals, so the luck of the true reveal is the next decision's chance less that mean.
"""

import hashlib
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ink_agents.analysis.kinds import kind_of
from ink_agents.analysis.luck import Numbers, has_revealed
from ink_agents.analysis.results import GameAnalysis, MoveAnalysis
from ink_agents.datasets.recorded import Recorded
from ink_agents.matches.entrants import Entrant
from ink_agents.players.base import note_components
from ink_agents.players.champion import MAX_EFFORT, ChampionAgent, moves_of
from ink_agents.players.search.lookahead import TURN_WORTH
from ink_agents.players.search.variations import VARIATION, actions_of
from ink_agents.players.value import ValueAgent
from ink_env import Batch, Game, InkError, Task
from ink_env._checks.messages import show
from ink_env._checks.numbers import whole_number
from ink_env.kernels import Array
from ink_env.seeds import derive

DIGITS = 4
DEFAULT_JUDGE = "builtin:champion"
JUDGE_EFFORT = 2000  # about a second a game
_SEARCHES, _APPRAISALS = range(2)  # the streams of a game's key


class _Line(NamedTuple):
    """Actions as far as the next reveal, and what they lead to."""

    actions: list[int]
    chance: float
    margin: float


class Judge:
    """Analyses solo games with the network of `name`, searching with `effort` positions a decision.

    `name` is `champion`, `value`, a value run or a weights file, and may end in `@EFFORT`.
    """

    def __init__(self, name: str | os.PathLike[str] = DEFAULT_JUDGE, effort: int | None = None) -> None:
        if not isinstance(name, str | os.PathLike):
            raise InkError(f"a judge is named by a text or a path, not {show(name)}")
        named = Entrant(name)
        if not isinstance(named.agent, ValueAgent):
            raise InkError(f"{show(named.name)} cannot judge: name champion, or a run of `ink train value`")
        own = getattr(named.agent, "effort", None)
        if not named.name.endswith(f"@{own}"):
            own = JUDGE_EFFORT
        self.effort = own if effort is None else whole_number(effort, "effort", 1, MAX_EFFORT)
        self.name = f"{named.name.removesuffix(f'@{own}')}@{self.effort}"
        self.entrant = Entrant(f"{os.fspath(name).strip().removesuffix(f'@{own}')}@{self.effort}")
        self._is_compiled = False
        self.files, self.fingerprint = self.entrant.files, self.entrant.fingerprint

    @property
    def agent(self) -> ChampionAgent:
        """The champion that does the searching."""
        agent = self.entrant.agent
        assert isinstance(agent, ChampionAgent)
        return agent

    def to_dict(self) -> dict[str, Any]:
        """Who judged, ready for JSON."""
        return {
            "name": self.name,
            "effort": self.effort,
            "fingerprint": self.fingerprint,
            "calibrated": "appraisal" in self.agent.calibration.links,
        }

    def prepare(self, recorded: Recorded) -> None:
        """Check a record, and the first time compile the kernels, here and not in every worker."""
        end = solo_end(recorded)
        note_components(self.agent, end.components)
        if not self._is_compiled:
            self._is_compiled = bool(self.analyse({**recorded.record, "moves": []}))

    def analyse(self, game: Game | Mapping[str, Any]) -> GameAnalysis:
        """The analysis of a solo game or of its record, finished or not."""
        recorded = as_recorded(game, "the game")
        positions, actions = replay_solo(recorded)
        end, batch = positions[-1], Batch.from_games(positions)
        numbers = np.arange(len(actions))
        reveals = has_revealed(batch.copy(numbers), batch.copy(numbers + 1))
        # From what can be seen, so that games meet different futures and the hidden order changes nothing.
        key = int.from_bytes(hashlib.sha256(positions[0].observe().tobytes()).digest()[:7])
        found, played = self._weigh(batch, actions, reveals, key)

        moves: list[MoveAnalysis] = []
        best = found[0]
        for index, own in enumerate(played):
            position, action, following = positions[index], own.actions[0], found[index + 1]
            best = max(own, best, key=_worth)
            if best.actions[0] == action:
                own = best
                if len(best.actions) > 1:  # the next search may have missed the rest of this line
                    following = max(following, best._replace(actions=best.actions[1:]), key=_worth)
            move, line = position.move_of(action), moves_of(position, best.actions)
            chance = max(best.chance, own.chance)
            moves.append(
                MoveAnalysis(
                    number=index + 1,
                    turn=position.turn,
                    kind=kind_of(position, moves[-1].move if moves else None, move, line[0]),
                    move=move,
                    best=line[0],
                    line=line,
                    chance=chance,
                    loss=round(chance - own.chance, DIGITS),
                    turns_lost=round(max(best.margin - own.margin, 0.0), DIGITS),
                    luck=round(following.chance - own.chance, DIGITS) if reveals[index] else None,
                )
            )
            best = following
        return GameAnalysis(
            judge=self.name,
            agent=_agent_of(recorded.record),
            task=_task_of(recorded, end),
            seed=recorded.seed,
            level=end.level,
            turns=end.last_turn,
            result="unfinished" if not end.over else "won" if end.winners else "lost",
            bottles_left=end.bottles_left[0],
            final_chance=best.chance,
            moves=tuple(moves),
        )

    def _weigh(
        self, batch: Batch, actions: Numbers, reveals: Array, key: int
    ) -> tuple[list[_Line], list[_Line]]:
        """The search's line in each position, and for each move played the best line that begins with it."""
        searched = self.agent.variations(batch, derive(derive(key, _SEARCHES), np.arange(len(batch))))
        picks = np.concatenate([variations[:1] for variations in searched], dtype=VARIATION)
        # After a move that reveals nothing, the next decision's line says what the move was worth.
        stops = np.flatnonzero(reveals | batch.over[1:])
        rows = np.concatenate([np.arange(len(picks)), stops])
        variations = np.concatenate(
            [picks, self.agent.moves_alone(batch.copy(stops), actions[stops])], dtype=VARIATION
        )
        lines = self._appraise(batch, actions.tolist(), rows, variations, derive(key, _APPRAISALS))
        found, alone = lines[: len(picks)], dict(zip(stops.tolist(), lines[len(picks) :], strict=True))
        if batch.over[-1]:
            found.append(_Line([], float(batch.winners[-1, 0]), 0.0))
        return found, [
            alone.get(row) or found[row + 1]._replace(actions=[action, *found[row + 1].actions])
            for row, action in enumerate(actions.tolist())
        ]

    def _appraise(
        self, batch: Batch, history: list[int], rows: Numbers, variations: Array, key: Numbers
    ) -> list[_Line]:
        """Each variation from its row of `batch`. All those of one turn meet the same futures."""
        lines = [actions_of(variation) for variation in variations]
        # Most lines are met again at each of their own moves, and are appraised once.
        paths = [history[:row] + line for row, line in zip(rows.tolist(), lines, strict=True)]
        firsts, copies = np.unique([paths.index(path) for path in paths], return_inverse=True)
        starts = batch.copy(rows[firsts])
        estimates = self.agent.appraise(starts, variations[firsts], derive(key, starts.turn))
        chances = self.agent.calibration.chances("appraisal", estimates).round(DIGITS)
        return list(map(_Line, lines, chances[copies].tolist(), estimates.margins[copies].tolist()))


def as_recorded(game: object, place: str) -> Recorded:
    if isinstance(game, Game):
        return Recorded(game.record() | {"seed": game.seed}, place)
    if not isinstance(game, Mapping):
        raise InkError(f"{place}: a game to analyse is a Game or a record, not {show(game)}")
    return Recorded(dict(game), place)


def solo_end(recorded: Recorded) -> Game:
    end = recorded.end()
    if end.players != 1:
        raise InkError(
            f"{recorded.place}: only solo games can be analysed, and this has {end.players} players"
        )
    if end.over and not recorded.record["moves"]:
        raise InkError(f"{recorded.place}: this game starts from its end, so it has no move to analyse")
    return end


def replay_solo(recorded: Recorded) -> tuple[list[Game], Numbers]:
    """The position before each move and after the last, and the actions between them."""
    solo_end(recorded)
    positions, actions = [recorded.start()], []
    for move in recorded.record["moves"]:
        actions.append(positions[-1].action_of(move))
        positions.append(positions[-1].copy())
        positions[-1].play_action(actions[-1])
    return positions, np.array(actions, np.int64)


def _task_of(recorded: Recorded, end: Game) -> dict[str, Any]:
    """All of it but the level. A record that does not say is taken for a whole game."""
    said = Task().to_dict() | (recorded.task or {})
    task = {key: value for key, value in said.items() if key not in ("levels", "turns", "fingerprint")}
    own = {"components": [end.components.fingerprint], "bottles": end.components.bottles}
    return task | own | {"reduced": bool(task["reduced"])}


def _worth(line: _Line) -> float:
    return line.chance + TURN_WORTH * line.margin


def _agent_of(record: Mapping[str, Any]) -> str | None:
    agents = record.get("agents")
    return agents[0] if isinstance(agents, list) and agents and isinstance(agents[0], str) else None

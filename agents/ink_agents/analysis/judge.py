"""Judging the moves of one game.

Each decision gets the champion's advice, so its chance is the one that a hint gives. Another move is worth
the pick of the next decision, as it is in a hint. All lines between two reveals are appraised in the same
futures, so the luck of those cancels. A line's appraisal is a mean over redrawn reveals, so the luck of the
true reveal is the next decision's chance less that mean.
"""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ink_agents.agent import note_components
from ink_agents.algorithms.value.agent import ValueAgent
from ink_agents.algorithms.value.champion import ADVICE_EFFORT, DIGITS, MAX_EFFORT, ChampionAgent, moves_of
from ink_agents.algorithms.value.search.lookahead import TURN_WORTH
from ink_agents.algorithms.value.search.variations import VARIATION, actions_of
from ink_agents.analysis.kinds import kind_of
from ink_agents.analysis.luck import Numbers, has_revealed
from ink_agents.analysis.results import GameAnalysis, MoveAnalysis
from ink_agents.analysis.verdicts import is_costly, is_mistake
from ink_agents.matches.entrants import Entrant
from ink_agents.offline.recorded import Recorded
from ink_env import Batch, Game, InkError, Task
from ink_env.checks.messages import show
from ink_env.checks.numbers import whole_number
from ink_env.kernels import Array

DEFAULT_JUDGE = "builtin:champion"


class _Line(NamedTuple):
    """A variation, as an array of one, from the position before move `row`."""

    row: int
    variation: Array


class _Worth(NamedTuple):
    chance: float
    margin: float
    is_settled: bool


class Judge:
    """Judges each move of a solo game by searching for a better one.

    ```
    for move in Judge(effort=500).analyse(game).mistakes():
        print(move.move, "lost", move.turns_lost, "turns beside", move.best)
    ```

    - `name` is the agent whose network judges: the champion by default, or `value`, a run of `value` or its
      weights file. It may end in `@EFFORT`.
    - `effort` is the number of positions that are searched for each decision. By default it is the one in
      `name`, or else 3,500. A lower one is quicker and noisier.

    Raises `InkError` if `name` is an agent of another kind, or if `effort` is not a whole number from 1.
    """

    def __init__(self, name: str | os.PathLike[str] = DEFAULT_JUDGE, effort: int | None = None) -> None:
        if not isinstance(name, str | os.PathLike):
            raise InkError(f"a judge is named by a text or a path, not {show(name)}")
        named = Entrant(name)
        if not isinstance(named.agent, ValueAgent):
            raise InkError(f"{show(named.name)} cannot judge: name champion, or a run of `ink train value`")
        own: int = getattr(named.agent, "advice_effort", ADVICE_EFFORT)
        if not named.name.endswith(f"@{own}"):
            own = ADVICE_EFFORT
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
        """Return the `judge` of an analysis document, which says who judged and is ready for JSON."""
        return {
            "name": self.name,
            "effort": self.effort,
            "fingerprint": self.fingerprint,
            "calibrated": "appraisal" in self.agent.calibration.links,
        }

    def prepare(self, recorded: Recorded) -> None:
        """Check the game `recorded` before it is sent to a worker, and raise `InkError` if it is unfit.

        The first call also compiles the kernels, so that the workers need not.
        """
        end = solo_end(recorded)
        note_components(self.agent, end.components)
        if not self._is_compiled:
            self._is_compiled = bool(self.analyse({**recorded.record, "moves": []}))

    def analyse(self, game: Game | Mapping[str, Any]) -> GameAnalysis:
        """Return the `GameAnalysis` of `game`, which is a solo `Game` or its record, finished or not.

        Raises `InkError` if the record is damaged, or if the game has more than one player.
        """
        recorded = as_recorded(game, "the game")
        positions, actions = replay_solo(recorded)
        end, batch = positions[-1], Batch.from_games(positions)
        numbers = np.arange(len(actions))
        reveals = has_revealed(batch.copy(numbers), batch.copy(numbers + 1))
        is_checked = self.agent.calibration.is_checked("appraisal", batch)
        picks, played = self._lines(batch, actions, reveals)
        worths = self._appraise(batch, actions.tolist(), picks + played)
        bests, owns = worths[: len(picks)], worths[len(picks) :]
        if end.over:
            bests.append(_Worth(float(bool(end.winners)), 0.0, True))

        def stated(chance: float, *sources: _Worth) -> float | None:
            return round(chance, DIGITS) if is_checked or all(each.is_settled for each in sources) else None

        moves: list[MoveAnalysis] = []
        for row, (best, own) in enumerate(zip(bests, owns, strict=False)):
            position, action = positions[row], int(actions[row])
            loss, turns_lost = max(best.chance - own.chance, 0.0), max(best.margin - own.margin, 0.0)
            better = picks[row]
            if best.chance - own.chance + TURN_WORTH * (best.margin - own.margin) <= 0:
                better, loss, turns_lost = played[row], 0.0, 0.0
            line = moves_of(position, [action] * (better.row - row) + actions_of(better.variation[0]))
            move, points = position.move_of(action), stated(loss, best, own)
            moves.append(
                MoveAnalysis(
                    number=row + 1,
                    turn=position.turn,
                    kind=kind_of(position, moves[-1].move if moves else None, move, line[0]),
                    move=move,
                    best=line[0],
                    line=line,
                    chance=stated(best.chance, best),
                    loss=points,
                    turns_lost=round(turns_lost, DIGITS),
                    luck=round(bests[row + 1].chance - own.chance, DIGITS)
                    if reveals[row] and is_checked
                    else None,
                    reveals=bool(reveals[row]),
                    is_mistake=is_costly(points or 0, turns_lost)
                    and is_mistake(self.agent, *_gathered(batch, [better, played[row]]), points is not None),
                )
            )
        return GameAnalysis(
            judge=self.name,
            agent=_agent_of(recorded.record),
            task=_task_of(recorded, end),
            seed=recorded.seed,
            level=end.level,
            turns=end.last_turn,
            result="unfinished" if not end.over else "won" if end.winners else "lost",
            bottles_left=end.bottles_left[0],
            final_chance=stated(bests[-1].chance, bests[-1]),
            calibrated=is_checked,
            moves=tuple(moves),
        )

    def _lines(self, batch: Batch, actions: Numbers, reveals: Array) -> tuple[list[_Line], list[_Line]]:
        """The search's pick in each position, and for each move the best line that begins with it."""
        offers = [offered for offered in self.agent.offers(batch) if len(offered)]
        picks, played = [_Line(row, offered[:1]) for row, offered in enumerate(offers)], []
        for row, action in enumerate(actions.tolist()):
            advised = offers[row][[actions_of(variation)[0] == action for variation in offers[row]]]
            if actions_of(offers[row][0])[0] == action:
                played.append(picks[row])
            elif not reveals[row] and not batch.over[row + 1]:
                played.append(picks[row + 1])
            else:
                alone = advised if len(advised) else self.agent.moves_alone(batch.copy([row]), actions[[row]])
                played.append(_Line(row, alone))
        return picks, played

    def _appraise(self, batch: Batch, history: list[int], lines: list[_Line]) -> list[_Worth]:
        # Most lines are met again at each of their own moves, and are appraised once.
        paths = [history[: line.row] + actions_of(line.variation[0]) for line in lines]
        firsts, copies = np.unique([paths.index(path) for path in paths], return_inverse=True)
        starts, variations = _gathered(batch, [lines[first] for first in firsts])
        estimates = self.agent.appraise(starts, variations)
        chances = self.agent.calibration.chances("appraisal", estimates, starts).round(DIGITS)
        columns = (chances, estimates.margins, estimates.settled)
        return list(map(_Worth, *(column[copies].tolist() for column in columns)))


def _gathered(batch: Batch, lines: list[_Line]) -> tuple[Batch, Array]:
    variations = np.concatenate([line.variation for line in lines], dtype=VARIATION)
    return batch.copy([line.row for line in lines]), variations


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


def _agent_of(record: Mapping[str, Any]) -> str | None:
    agents = record.get("agents")
    return agents[0] if isinstance(agents, list) and agents and isinstance(agents[0], str) else None

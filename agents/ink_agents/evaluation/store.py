"""Finished games on disk, so that an evaluation can be resumed or extended.

JSON Lines, only ever added to: a header, then a line for each chunk of games.
"""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ink_agents.evaluation.adjustment import HANDICAPS
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.inputs import digests_of
from ink_agents.matches.outcomes import Outcomes
from ink_agents.migrations.store import EARLIER_TASK, earlier_fingerprint, earlier_task, upgraded_line
from ink_agents.weights import weights_file
from ink_env import InkError, Task
from ink_env._io.files import AnyPath
from ink_env._io.ledger import Ledger
from ink_env._io.locks import Lock, lock_beside, locked
from ink_env.kernels import ACTION_COUNT
from ink_env.pieces import MAX_RESERVE_BOTTLES

FORMAT = 1
KIND = "ink eval store"
_COUNTS = ("seeds", "bottles_left", "turns", "steps", "checksums")


class Stored(NamedTuple):
    outcomes: Outcomes
    judge: str | None  # the fingerprint of the one that measured `luck`
    luck: list[list[float]] | None
    inputs: Mapping[str, str | None]  # the digest of each file that was read as these games were played


@contextlib.contextmanager
def opened(path: AnyPath | None, judge: Entrant | None = None) -> Iterator["Store"]:
    """The store, for this process alone."""
    if path is not None and os.path.exists(path) and not os.path.isfile(path):
        raise InkError(f"{path}: a store is a file, and this is not one")
    busy = f"{path}: another evaluation is using this store"
    with locked(lock_beside(path), busy) if path else contextlib.nullcontext() as lock:
        yield Store(path, judge, lock)


class Store:
    """Solo games, by the fingerprints of their agent and their task. Without a path it keeps nothing."""

    def __init__(self, path: AnyPath | None, judge: Entrant | None = None, lock: Lock | None = None) -> None:
        self.path = path
        self._chunks: defaultdict[str, defaultdict[str, list[Stored]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._last: dict[str, tuple[str, str]] = {}  # the two fingerprints of each name's last line
        self._judges = {_fingerprints(judge)[1]: judge.fingerprint} if judge and path else {}
        self._ledger = (
            None if path is None else Ledger(path, "ink eval", {"format": FORMAT, "kind": KIND}, lock)
        )
        if self._ledger:
            self._read(self._ledger)

    def chunks(self, entrant: Entrant, task: Task) -> list[Stored]:
        """Each chunk that was stored before this evaluation, oldest first."""
        if not (self._chunks and entrant.fingerprint and task.fingerprint):
            return []
        now, earlier = _fingerprints(entrant)
        return (
            self._chunks[earlier or ""][earlier_task(task.to_dict()) or ""]
            + self._chunks[now or ""][task.fingerprint]
        )

    def changed_input(self, entrant: Entrant) -> str | None:
        """A file that the agent read in any of its stored games, and that is no longer the same."""
        stored = self._chunks[entrant.fingerprint or ""].values()
        inputs = {item for chunks in stored for chunk in chunks for item in chunk.inputs.items()}
        now = digests_of({path for path, _ in inputs})
        return next((path for path, digest in inputs if now.get(path, digest) != digest), None)

    def why_none(self, entrant: Entrant) -> str | None:
        """Why the last games under this name are not this agent's, if they are not."""
        fingerprint, task = self._last.get(entrant.name, (entrant.fingerprint, ""))
        if fingerprint in _fingerprints(entrant) and not task.startswith(EARLIER_TASK):
            return None
        if task.startswith(EARLIER_TASK):
            return "has stored games from an earlier release, which cannot be told to be the same"
        return "has changed since its games were stored"

    def add(self, entrant: Entrant, level: str, task: Task, chunk: Stored) -> None:
        outcomes, judge, luck, inputs = chunk
        if len(outcomes) and entrant.fingerprint and task.fingerprint and self.path:
            about = {"agent": entrant.name, "fingerprint": entrant.fingerprint, "task": task.to_dict()}
            about |= {"components": task.sets[0].fingerprint, "level": level}
            columns = {name: getattr(outcomes, name).tolist() for name in (*_COUNTS, "won")}
            columns |= {"moves": [moves.tolist() for moves in outcomes.moves]}
            extras = ({} if luck is None else {"judge": judge, "luck": luck}) | (
                {"inputs": inputs} if inputs else {}
            )
            self._append(about | {"seconds": round(float(outcomes.seconds.sum()), 6)} | columns | extras)

    def retire(self, entrant: Entrant) -> None:
        """Never reuse the games stored so far for this agent."""
        for fingerprint in _fingerprints(entrant):
            if any(self._chunks.pop(fingerprint or "", {}).values()):
                self._append({"agent": entrant.name, "fingerprint": fingerprint, "retired": True})

    def _append(self, line: Mapping[str, Any]) -> None:
        if self._ledger:
            self._ledger.append(line)

    def _read(self, ledger: Ledger) -> None:
        for number, line in ledger.lines():
            try:
                if line.get("retired"):
                    self._chunks.pop(line["fingerprint"], None)
                else:
                    self._take(upgraded_line(line))
            except (KeyError, TypeError, ValueError, OverflowError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                raise InkError(f"{self.path}, line {number}: damaged ({cause}); delete the line") from None

    def _take(self, line: Mapping[str, Any]) -> None:
        fingerprint, task = self._last[line["agent"]] = line["fingerprint"], str(line["task"]["fingerprint"])
        table = np.array([line[name] for name in (*_COUNTS, "won")], np.int64)
        if table.ndim != 2 or table.size == 0 or table.min() < 0 or not isinstance(line["level"], str):
            raise ValueError("these are not the games of a level")
        outcomes = Outcomes.blank(table[0])
        _, outcomes.bottles[:, 0], outcomes.turns[:], outcomes.steps[:], outcomes.checksums[:], won = table
        outcomes.winners[:, 0], outcomes.seconds[:] = won > 0, float(line["seconds"]) / len(outcomes)
        if outcomes.bottles.max() > 2 * MAX_RESERVE_BOTTLES or not np.isfinite(outcomes.seconds).all():
            raise ValueError("a number is out of range")
        if "moves" in line:
            for row, (moves, steps) in enumerate(zip(line["moves"], outcomes.steps, strict=True)):
                outcomes.moves[row] = moves = np.array(moves, np.int16).reshape(steps)
                if (moves.view(np.uint16) >= ACTION_COUNT).any():
                    raise ValueError("a move is out of range")
        judge = line.get("judge")
        luck = None if judge is None else np.array(line["luck"], float)
        if luck is not None and (
            luck.shape != (len(outcomes), len(HANDICAPS)) or not np.isfinite(luck).all()
        ):
            raise ValueError("this is not the luck of these games")
        judge, luck = self._judges.get(judge, judge), None if luck is None else luck.tolist()
        self._chunks[fingerprint][task].append(Stored(outcomes, judge, luck, dict(line.get("inputs", {}))))


def _fingerprints(entrant: Entrant) -> tuple[str | None, str | None]:
    """Today's, and that of earlier releases."""
    return entrant.fingerprint, earlier_fingerprint(
        entrant.agent, entrant.weights and weights_file(entrant.weights)
    )

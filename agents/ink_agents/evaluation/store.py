"""Finished games on disk, so that an evaluation can be resumed or extended.

JSON Lines, only ever added to: a header, then a line for each chunk of games. Games are kept under a key for
each of their parts: the agent, and the task's partner and reward function. What we run ourselves has the
digest of its content as its key. A user's code has its name and its named files, which say less, so its games
are reused only on the user's word.
"""

import contextlib
import json
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ink_agents.adapters.text.conversations import Conversations, Exchange, GameKey
from ink_agents.evaluation.adjustment import HANDICAPS
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.outcomes import Outcomes
from ink_agents.migrations.store import EARLIER_TASK, earlier_keys, earlier_task, upgraded_line
from ink_env import InkError, Task
from ink_env.fingerprints import digest_of
from ink_env.kernels import ACTION_COUNT
from ink_env.pieces import MAX_RESERVE_BOTTLES
from ink_env.storage.files import AnyPath
from ink_env.storage.ledger import Ledger, opened_ledger

FORMAT = 2
KIND = "ink eval store"
_COUNTS = ("seeds", "bottles_left", "turns", "steps", "checksums")
_CODE_OF_A_TASK = ("partner", "reward")


class Part(NamedTuple):
    """An agent, a partner or a reward function, as a store knows it."""

    role: str
    name: str
    key: str
    is_certain: bool  # False for a user's code without a `fingerprint`
    earlier_keys: Sequence[str] | None  # in the stores of earlier releases; None if only its name tells


class Stored(NamedTuple):
    outcomes: Outcomes
    judge: str | None  # the key of the one that measured `luck`
    luck: list[list[float]] | None


@dataclass
class _Line:
    keys: list[str]  # of the agent, and then of the task's code
    options: str  # the rest of the task
    chunk: Stored


def part_of(entrant: Entrant) -> Part:
    earlier = earlier_keys(entrant.agent, entrant.weights, is_entrant=True)
    return Part("agent", entrant.name, entrant.key, entrant.identity is not None, earlier)


def parts_of(task: Task) -> list[Part]:
    parts = []
    for role, described in _code_of(task.to_dict()).items():
        thing, name, identity = getattr(task, role), described["name"], described["fingerprint"]
        files = [*getattr(thing, "named_files", {}).values()]
        key = identity or digest_of((getattr(thing, "reference", name), files))
        earlier = earlier_keys(thing, None, is_entrant=False) if role == "partner" else None
        parts.append(Part(role, name, key, identity is not None, earlier))
    return parts


@contextlib.contextmanager
def opened(path: AnyPath) -> Iterator["Store"]:
    """The store, for this process alone."""
    with opened_ledger(path, "ink eval", {"format": FORMAT, "kind": KIND}, "evaluation") as ledger:
        yield Store(ledger)


class Store:
    """Solo games, by the keys of their parts and the options of their task."""

    def __init__(self, ledger: Ledger) -> None:
        self.path, self._ledger = ledger.path, ledger
        self._lines: defaultdict[str, list[_Line]] = defaultdict(list)  # under each of their keys
        self._last_keys: dict[tuple[str, str], str] = {}  # of each role and name
        self._exchanges: defaultdict[str, list[tuple[GameKey, int, Exchange]]] = defaultdict(list)
        self._writing = threading.Lock()  # The games of a language model run on several threads.
        self._earlier_keys: set[str] = set()  # those that an earlier release wrote
        for number, line in ledger.lines():
            try:
                self._read(line)
            except (KeyError, TypeError, ValueError, OverflowError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                raise InkError(f"{self.path}, line {number}: damaged ({cause}); delete the line") from None

    def admit(self, part: Part, resume: bool) -> str | None:
        """Decide whether the games that `part` took part in can be reused. If some cannot, returns why.

        Those of unvouched code are set aside for good, so that no later `resume` mixes them with new ones.
        """
        last = self._last_keys.get((part.role, part.name), part.key)
        earlier = part.earlier_keys
        if earlier is None:
            earlier = [last] if last in self._earlier_keys else []
        earlier = [key for key in earlier if self._lines.get(key)]
        if not resume and not part.is_certain and (self._has(part.key) or earlier):
            for key in (part.key, *earlier):
                self.retire(part.name, key)
            return (
                "is your own code or server, which may have changed (if it has not, add --resume next time)"
            )
        for key in earlier if resume or part.earlier_keys is not None else ():
            self._write({"agent": part.name, "fingerprint": key, "now": part.key})
        if not self._lines.get(part.key) and self._lines.get(last):
            return "has changed since its games were stored"
        return None

    def chunks(self, part: Part, task: Task) -> list[Stored]:
        """The chunks that this agent played in this task before this evaluation, oldest first."""
        keys, described = [part.key, *(each.key for each in parts_of(task))], task.to_dict()
        options = _options_of(described), earlier_task(described)
        return [
            line.chunk
            for line in self._lines.get(part.key, ())
            if line.keys == keys and line.options in options
        ]

    def has_unusable_games(self, part: Part) -> bool:
        """Whether it has games from before 0.3.0, whose task cannot always be told."""
        return any(line.options.startswith(EARLIER_TASK) for line in self._lines.get(part.key, ()))

    def add(self, entrant: Entrant, level: str, task: Task, chunk: Stored) -> None:
        outcomes, judge, luck = chunk
        if len(outcomes):
            about = {"agent": entrant.name, "fingerprint": entrant.key, "task": task.to_dict()}
            about |= {"task_keys": [each.key for each in parts_of(task)], "level": level}
            columns = {name: getattr(outcomes, name).tolist() for name in (*_COUNTS, "won")}
            columns |= {"moves": [moves.tolist() for moves in outcomes.moves]}
            extras = {} if luck is None else {"judge": judge, "luck": luck}
            self._append(about | {"seconds": round(float(outcomes.seconds.sum()), 6)} | columns | extras)

    def keep(self, part: Part, conversations: Conversations) -> None:
        """Give `conversations` the stored exchanges of this agent, and store each new one as it is made."""
        for stored in self._exchanges.get(part.key, ()):
            conversations.add(*stored)

        def add(game: GameKey, place: int, exchange: Exchange) -> None:
            about = {
                "agent": part.name,
                "fingerprint": part.key,
                "game": game[0],
                "seed": game[1],
                "place": place,
            }
            self._append(about | {"exchange": exchange.model_dump()})

        conversations.on_exchange = add

    def retire(self, name: str, key: str) -> None:
        """Never reuse the games stored so far in which this key had a part."""
        if self._has(key):
            self._write({"agent": name, "fingerprint": key, "retired": True})

    def _write(self, line: dict[str, Any]) -> None:
        self._append(line)
        self._read(line)

    def _append(self, line: dict[str, Any]) -> None:
        with self._writing:
            self._ledger.append(line)

    def _has(self, key: str) -> bool:
        return bool(self._lines.get(key) or self._exchanges.get(key))

    def _read(self, line: Mapping[str, Any]) -> None:
        key = line["fingerprint"]
        if "exchange" in line:
            game = str(line["game"]), int(line["seed"])
            self._exchanges[key].append((game, int(line["place"]), Exchange(**line["exchange"])))
        elif line.get("retired"):
            self._exchanges.pop(key, None)
            for each in self._lines.pop(key, ()):
                each.options = ""  # which no task has, so its other keys do not find it either
        elif "now" in line:
            for each in self._lines.pop(key, ()):
                each.keys = [line["now"] if old == key else old for old in each.keys]
                if each.chunk.judge == key:
                    each.chunk = each.chunk._replace(judge=line["now"])
                self._lines[line["now"]].append(each)
        else:
            self._take(line)

    def _take(self, given: Mapping[str, Any]) -> None:
        line = upgraded_line(given)
        keys = [line["fingerprint"], *line["task_keys"]]
        names = [
            ("agent", line["agent"]),
            *((role, each["name"]) for role, each in _code_of(line["task"]).items()),
        ]
        self._last_keys.update(zip(names, keys, strict=True))
        self._earlier_keys.update(() if "task_keys" in given else keys)
        taken = _Line(keys, line["task"].get("earlier") or _options_of(line["task"]), _chunk_of(line))
        for key in {*keys, *filter(None, [taken.chunk.judge])}:
            self._lines[key].append(taken)


def _code_of(task: Mapping[str, Any]) -> dict[str, Any]:
    """The partner and the reward function of a task's description, where it has them."""
    return {role: task[role] for role in _CODE_OF_A_TASK if isinstance(task.get(role), dict)}


def _options_of(task: Mapping[str, Any]) -> str:
    left_out = ("fingerprint", "env", *_code_of(task))
    return json.dumps({key: value for key, value in task.items() if key not in left_out}, sort_keys=True)


def _chunk_of(line: Mapping[str, Any]) -> Stored:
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
    if (judge := line.get("judge")) is None:
        return Stored(outcomes, None, None)
    luck = np.array(line["luck"], float)
    if luck.shape != (len(outcomes), len(HANDICAPS)) or not np.isfinite(luck).all():
        raise ValueError("this is not the luck of these games")
    return Stored(outcomes, judge, luck.tolist())

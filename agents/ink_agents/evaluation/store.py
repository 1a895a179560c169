"""Finished games on disk, so that an evaluation can be resumed or extended.

JSON Lines, only ever added to: a header, then a line for each chunk of games.
"""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ink_agents.evaluation.adjustment import HANDICAPS
from ink_agents.play.entrants import Entrant
from ink_agents.play.loop import Outcomes
from ink_env import LEVELS, Components, InkError
from ink_env._checks.messages import show
from ink_env._io.appending import append_lines, mend_last_line
from ink_env._io.files import AnyPath
from ink_env._io.json_lines import read_objects
from ink_env.pieces import MAX_RESERVE_BOTTLES

FORMAT = 1
KIND = "ink eval store"
_COUNTS = ("seeds", "bottles_left", "turns", "steps", "checksums")


class Stored(NamedTuple):
    level: str
    outcomes: Outcomes
    judge: str | None  # the fingerprint of the one that measured `luck`
    luck: list[list[float]] | None


class Store:
    """The solo games played with one set of components. Without a path it keeps nothing."""

    def __init__(self, path: AnyPath | None, components: Components) -> None:
        self.path, self._components = path, components.fingerprint
        self._chunks: dict[str, list[Stored]] = defaultdict(list)
        self._fingerprints: dict[str, str] = {}
        if path is None:
            return
        if os.path.exists(path) and not os.path.isfile(path):
            raise InkError(f"{path}: a store is a file, and this is not one")
        if os.path.exists(path) and os.path.getsize(path):
            self._read(path)
        else:
            self._append({"format": FORMAT, "kind": KIND})

    def chunks(self, entrant: Entrant) -> list[Stored]:
        """Each chunk that was stored before this evaluation, oldest first."""
        return self._chunks[entrant.fingerprint]

    def knew_another(self, entrant: Entrant) -> bool:
        """Whether the last games under this name were played by other weights or code."""
        return self._fingerprints.get(entrant.name, entrant.fingerprint) != entrant.fingerprint

    def add(self, entrant: Entrant, chunk: Stored) -> None:
        level, outcomes, judge, luck = chunk
        if len(outcomes):
            columns = {name: getattr(outcomes, name).tolist() for name in (*_COUNTS, "won")}
            seconds = round(float(outcomes.seconds.sum()), 6)
            judged = {} if luck is None else {"judge": judge, "luck": luck}
            self._append(self._about(entrant) | {"level": level, "seconds": seconds} | columns | judged)

    def retire(self, entrant: Entrant) -> None:
        """Never reuse the games stored so far under this fingerprint."""
        self._chunks.pop(entrant.fingerprint, None)
        self._append(self._about(entrant) | {"retired": True})

    def _about(self, entrant: Entrant) -> dict[str, Any]:
        return {"agent": entrant.name, "fingerprint": entrant.fingerprint, "components": self._components}

    def _append(self, line: Mapping[str, Any]) -> None:
        if self.path is None:
            return
        try:
            with open(self.path, "ab", buffering=0) as stream:
                append_lines(stream, json.dumps(line, separators=(",", ":")).encode() + b"\n", str(self.path))
        except OSError as error:
            raise InkError(f"{self.path}: cannot write it: {error.strerror}") from None

    def _read(self, path: AnyPath) -> None:
        _, header = next(read_objects(path), (1, {}))
        if header.get("kind") != KIND:
            raise InkError(f"{path}: this file is not a store of `ink eval`, so it is left as it is")
        if header.get("format") != FORMAT:
            raise InkError(f"{path}: this release reads format {FORMAT}, not {show(header.get('format'))}")
        mend_last_line(path)
        for number, line in read_objects(path):
            try:
                self._take(line)
            except (KeyError, TypeError, ValueError, OverflowError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                raise InkError(f"{path}, line {number}: damaged ({cause}); delete the line") from None

    def _take(self, line: Mapping[str, Any]) -> None:
        if line.get("kind") == KIND or line["components"] != self._components:
            return
        self._fingerprints[line["agent"]] = line["fingerprint"]
        if line.get("retired"):
            self._chunks.pop(line["fingerprint"], None)
            return
        table = np.array([line[name] for name in (*_COUNTS, "won")], np.int64)
        if table.ndim != 2 or table.size == 0 or table.min() < 0 or line["level"] not in LEVELS:
            raise ValueError("these are not the games of a level")
        seeds, bottles, turns, steps, checksums, won = table
        seconds = np.full(len(seeds), float(line["seconds"]) / len(seeds))
        if bottles.max() > 2 * MAX_RESERVE_BOTTLES or not np.isfinite(seconds).all():
            raise ValueError("a number is out of range")
        outcomes = Outcomes(seeds, won[:, None] > 0, bottles[:, None], turns, steps, checksums, seconds)
        judge = line.get("judge")
        luck = None if judge is None else np.array(line["luck"], float)
        if luck is not None and (luck.shape != (len(seeds), len(HANDICAPS)) or not np.isfinite(luck).all()):
            raise ValueError("this is not the luck of these games")
        stored = Stored(line["level"], outcomes, judge, None if luck is None else luck.tolist())
        self._chunks[line["fingerprint"]].append(stored)

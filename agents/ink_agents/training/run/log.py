"""Where a run's metrics go: metrics.jsonl, TensorBoard, and a line now and then on standard error."""

import contextlib
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from ink_agents import runs
from ink_agents.training.run.board import Board
from ink_agents.training.run.checkpoints import Position
from ink_env.errors import InkError
from ink_env.storage.files import cause_of

_SECONDS_BETWEEN_LINES = 10


class Log:
    """Goes on from `position`. Later rows tell of training that a crash undid, so they are dropped."""

    def __init__(self, directory: Path, position: Position, quiet: bool) -> None:
        self._directory = directory
        self._quiet = quiet
        self._spoke_at = time.monotonic()
        with self._writing(), open(directory / runs.METRICS, "ab") as stream:
            self.size = stream.truncate(min(stream.tell(), position.log_bytes))
            self._board = Board(directory / runs.TENSORBOARD, position.steps + 1)

    def add(self, row: dict[str, float]) -> None:
        with self._writing(), open(self._directory / runs.METRICS, "ab") as stream:
            self.size += stream.write(json.dumps(row).encode() + b"\n")
            scalars = {key if "/" in key else f"run/{key}": row[key] for key in row if key != "steps"}
            self._board.add(scalars, int(row["steps"]))
        if "validation/win_rate" in row or time.monotonic() - self._spoke_at >= _SECONDS_BETWEEN_LINES:
            self.say(_summary(row))

    def say(self, text: str) -> None:
        self._spoke_at = time.monotonic()
        if not self._quiet:
            with contextlib.suppress(OSError):  # a closed terminal must not end a run
                print(text, file=sys.stderr, flush=True)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InkError(f"{self._directory}: cannot write the run's log: {cause_of(error)}") from None


def _summary(row: dict[str, float]) -> str:
    minutes, seconds = divmod(round(row["seconds"]), 60)
    text = (
        f"{row['progress']:4.0%} {minutes:3}:{seconds:02} {row['steps']:13,} steps {row['games']:11,} games"
        f" {row['steps_per_second']:9,.0f} steps/s"
    )
    rates = [
        f"{key.split('/')[1]} {rate:.1%}"
        for key, rate in row.items()
        if key.startswith("validation/") and key.count("/") == 2 and key.endswith("/win_rate")
    ]
    if rates:
        text += f"   wins: {', '.join(rates)}; {row['validation/bottles_left']:.1f} bottles left"
    return text

"""Where a run's metrics go: metrics.jsonl, TensorBoard, and a line now and then on standard error."""

import contextlib
import json
import sys
import time
from pathlib import Path

from ink_agents import runs
from ink_agents.training.run.board import Board
from ink_agents.training.run.checkpoints import Position
from ink_agents.training.run.growing import GrowingFile
from ink_env.storage.files import CannotWrite, cause_of

_SECONDS_BETWEEN_LINES = 10
_MOST_RATES_SHOWN = 8


class Log:
    """Goes on from `position`. Later rows tell of training that a crash undid, so they are dropped."""

    def __init__(self, directory: Path, position: Position, quiet: bool) -> None:
        self._quiet = quiet
        self._spoke_at = time.monotonic()
        self._metrics = GrowingFile(directory / runs.METRICS, position.log_bytes)
        try:
            self._board = Board(directory / runs.TENSORBOARD, position.steps + 1)
        except OSError as error:
            raise CannotWrite(f"{directory}: cannot write the run's log: {cause_of(error)}") from None
        self.flush()

    @property
    def size(self) -> int:
        """The bytes of metrics.jsonl that have been written."""
        return self._metrics.size

    def add(self, row: dict[str, float]) -> None:
        """The row reaches the files with the next `flush` that succeeds."""
        self._metrics.write(json.dumps(row).encode() + b"\n")
        scalars = {key if "/" in key else f"run/{key}": row[key] for key in row if key != "steps"}
        self._board.add(scalars, int(row["steps"]))
        if "validation/win_rate" in row or time.monotonic() - self._spoke_at >= _SECONDS_BETWEEN_LINES:
            self.say(_summary(row))

    def flush(self) -> None:
        self._metrics.flush()
        self._board.file.flush()

    def say(self, text: str, is_warning: bool = False) -> None:
        """Even a quiet run shows a warning."""
        self._spoke_at = time.monotonic()
        if is_warning or not self._quiet:
            with contextlib.suppress(OSError):  # a closed terminal must not end a run
                print(text, file=sys.stderr, flush=True)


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
    if len(rates) > _MOST_RATES_SHOWN:
        rates[_MOST_RATES_SHOWN:] = [f"and {len(rates) - _MOST_RATES_SHOWN} more in the log"]
    if rates:
        text += f"   wins: {', '.join(rates)}; {row['validation/bottles_left']:.1f} bottles left"
    return text

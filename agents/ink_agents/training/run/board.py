"""A TensorBoard event file, written by the calling thread.

`SummaryWriter` writes from a thread of its own, which meets a full disk with a traceback.
"""

import contextlib
import os
import time
from collections.abc import Mapping
from pathlib import Path

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from ink_agents.training.run.growing import GrowingFile

_LENGTH, _CHECKSUM = 8, 4  # bytes. A record is its length, a checksum, the event and another checksum


class Board:
    """Drops what the earlier files in `folder` say of `first_step` and of later steps."""

    def __init__(self, folder: Path, first_step: int) -> None:
        folder.mkdir(exist_ok=True)
        for earlier in folder.glob(f"events.out.tfevents.*.{'[0-9]' * 9}.*"):
            _cut(earlier, first_step)
        # Files are read in the order of their names.
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        self.file = GrowingFile(folder / f"events.out.tfevents.{seconds:010}.{nanoseconds:09}.{os.getpid()}")
        self._write(
            Event(file_version="brain.Event:2"),
            # For a TensorBoard that is open already, and has read the steps that were cut.
            Event(step=first_step, session_log=SessionLog(status=SessionLog.START)),
        )

    def add(self, scalars: Mapping[str, float], step: int) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._write(Event(step=step, summary=Summary(value=values)))

    def _write(self, *events: Event) -> None:
        for event in events:
            event.wall_time = time.time()
            RecordWriter(self.file).write(event.SerializeToString())


def _cut(file: Path, first_step: int) -> None:
    """TensorBoard's default loader ignores the mark of a restart, so undone steps must leave the file."""
    data, kept = file.read_bytes(), 0
    with contextlib.suppress(DecodeError):
        while True:
            start = kept + _LENGTH + _CHECKSUM
            end = start + int.from_bytes(data[kept : kept + _LENGTH], "little")
            if end + _CHECKSUM > len(data) or Event.FromString(data[start:end]).step >= first_step:
                break
            kept = end + _CHECKSUM
    if kept < len(data):
        os.truncate(file, kept)

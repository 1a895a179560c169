"""Holding back Ctrl-C and SIGTERM until the run is saved."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from types import FrameType


@contextlib.contextmanager
def deferred_signals(quiet: bool) -> Iterator[list[int]]:
    """Yields the signals caught so far, and acts on the first once the block ends. A second acts at once."""
    caught: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield caught
        return

    def note(number: int, _: FrameType | None) -> None:
        if caught:
            raise KeyboardInterrupt
        caught.append(number)
        if not quiet:
            with contextlib.suppress(OSError):  # print is not safe in a handler
                os.write(2, b"\nSaving after this update. Press Ctrl-C again to stop at once.\n")

    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
    if caught == [signal.SIGINT]:
        raise KeyboardInterrupt
    if caught:
        signal.raise_signal(caught[0])

"""Holding back Ctrl-C, and the other signals that would end a run, until the run is saved."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator
from types import FrameType

# A scheduler's warnings, a closed terminal and Ctrl-Break. No system has them all.
_OTHERS = [each for each in signal.Signals if each.name in ("SIGUSR1", "SIGUSR2", "SIGHUP", "SIGBREAK")]
# A launcher may pass on a Ctrl-C that this process has had already. A person takes longer to press again.
ECHO_SECONDS = 0.3


@contextlib.contextmanager
def deferred_signals(quiet: bool) -> Iterator[list[int]]:
    """Yields a list that gets the first signal, which is acted on once the block ends.

    Only a later Ctrl-C stops the block at once. Launchers and schedulers often send the others twice.
    """
    caught: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield caught
        return
    caught_at = 0.0

    def note(number: int, _: FrameType | None) -> None:
        nonlocal caught_at
        if not caught:
            caught_at = time.monotonic()
            caught.append(number)
            if not quiet:
                with contextlib.suppress(OSError):  # print is not safe in a handler
                    os.write(2, b"\nSaving after this update. Press Ctrl-C to stop at once.\n")
        elif number == signal.SIGINT and time.monotonic() - caught_at > ECHO_SECONDS:
            raise KeyboardInterrupt

    # One of the others that is ignored, as under nohup, or that the program handles, would end no run.
    fatal = [number for number in _OTHERS if signal.getsignal(number) == signal.SIG_DFL]
    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM, *fatal)}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
    if caught == [signal.SIGINT]:
        raise KeyboardInterrupt
    if caught:
        signal.raise_signal(caught[0])

"""A JSON Lines file that is only ever added to, under a header that says what it is."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from ink_env.checks.messages import show
from ink_env.errors import InkError
from ink_env.storage.appending import append_lines, mend_last_line
from ink_env.storage.files import AnyPath, CannotWrite, cause_of
from ink_env.storage.json_lines import read_objects
from ink_env.storage.locks import Lock, lock_beside, locked


@contextlib.contextmanager
def opened_ledger(path: AnyPath, command: str, header: dict[str, Any], user: str) -> Iterator["Ledger"]:
    """Yield the `Ledger` in the file `path`, for this process alone. A new file begins with `header`.

    Messages name the `command` that keeps the store, and call one run of that command a `user`.
    Raises `InkError` if the file is in use, is not such a store, or has a newer format than `header`.
    """
    if os.path.exists(path) and not os.path.isfile(path):
        raise InkError(f"{path}: a store is a file, and this is not one")
    with locked(lock_beside(path), f"{path}: another {user} is using this store") as lock:
        yield Ledger(path, command, header, lock)


class Ledger:
    """The store of a `command` in the file `path`, whose `lock` is held. Get one from `opened_ledger`.

    A new file gets `header`, and an old one keeps its own.
    """

    def __init__(self, path: AnyPath, command: str, header: dict[str, Any], lock: Lock) -> None:
        self.path, self.header, self._lock = path, header, lock
        if not (os.path.exists(path) and os.path.getsize(path)):
            self.append(header)
            return
        _, self.header = next(read_objects(path), (1, {}))
        if self.header.get("kind") != header["kind"]:
            raise InkError(f"{path}: this file is not a store of `{command}`, so it is left as it is")
        if (found := self.header.get("format")) not in range(1, header["format"] + 1):
            raise InkError(f"{path}: this release reads formats up to {header['format']}, not {show(found)}")
        mend_last_line(path)

    def lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yield each line with its number, apart from headers, of which joined stores have several."""
        return (each for each in read_objects(self.path) if each[1].get("kind") != self.header["kind"])

    def append(self, line: Mapping[str, Any]) -> None:
        """Add `line` as JSON. Raises `CannotWrite` if that fails, and `Busy` if the lock has been lost."""
        self._lock.check()
        try:
            with open(self.path, "ab", buffering=0) as stream:
                append_lines(stream, json.dumps(line, separators=(",", ":")).encode() + b"\n", str(self.path))
        except OSError as error:
            raise CannotWrite(f"{self.path}: cannot write it: {cause_of(error)}") from None

"""The player's data folder. Each change reads, changes and replaces a file under one lock.

So any number of tabs and servers can share the folder, and one that is killed leaves every file whole.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from ink_env import InkError
from ink_env.limits import MAX_RECORD_CHARACTERS
from ink_env.storage.files import AnyPath, cause_of, read_text, write_atomic

_PATIENCE_SECONDS = 60


class Folder:
    """The folder `path`, which is by default `INK_DATA_DIR`, or else the user's own for application data.

    Raises `InkError` if it cannot be made or written.
    """

    def __init__(self, path: AnyPath | None = None) -> None:
        given = path or os.environ.get("INK_DATA_DIR") or user_data_path("ink-env", appauthor=False)
        self.path = Path(given).expanduser().absolute()
        self.games, self.deleted, self.table = (self.path / name for name in ("games", "deleted", "table"))
        self._lock = FileLock(self.table / "lock", timeout=_PATIENCE_SECONDS)
        with self.locked():
            pass

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other thread and server out during the block. A thread may enter again."""
        try:
            for part in (self.games, self.deleted, self.table):
                part.mkdir(0o700, parents=True, exist_ok=True)  # other users of the machine may not look in
            with self._lock:
                yield
        except Timeout:
            raise InkError(f"another `ink play` does not let go of {self.path}; stop it") from None
        except OSError as error:
            cause = f"{cause_of(error)}; set INK_DATA_DIR to choose another folder"
            raise InkError(f"cannot keep your games in {self.path}: {cause}") from None

    def read(self, name: str, version: int) -> dict[str, Any] | None:
        """The document `name`, or None if there is none. Raises `InkError` unless it is of this `version`."""
        path = self.table / f"{name}.json"
        with self.locked():
            if not path.exists():
                return None
            with contextlib.suppress(ValueError, RecursionError):
                document = json.loads(read_text(path, 16 * MAX_RECORD_CHARACTERS))
                if isinstance(document, dict) and document.pop("format", None) == version:
                    return document
        raise InkError(f"{path} is damaged, or from a newer version; move it away to start afresh")

    def write(self, name: str, version: int, document: dict[str, Any]) -> None:
        """Replace the document `name`. Raises `InkError` if it cannot be written."""
        with self.locked():
            write_atomic(self.table / f"{name}.json", json.dumps({"format": version} | document) + "\n")

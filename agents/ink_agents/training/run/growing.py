"""A file that only grows, and that loses nothing when a write fails."""

from pathlib import Path

from ink_env.storage.files import CannotWrite, cause_of


class GrowingFile:
    """Goes on from the first `size` bytes of `path`. What is added waits until a `flush` succeeds."""

    def __init__(self, path: Path, size: int = 0) -> None:
        self._path, self.size = path, size
        self._waiting = bytearray()

    def write(self, data: bytes) -> None:
        self._waiting += data

    def flush(self) -> None:
        try:
            with open(self._path, "ab") as stream:
                if stream.tell() > self.size:  # A crash or a failed write has left something there.
                    stream.truncate(self.size)
                self.size = min(self.size, stream.tell())
                stream.write(self._waiting)
        except OSError as error:
            raise CannotWrite(f"{self._path}: cannot write the run's log: {cause_of(error)}") from None
        self.size += len(self._waiting)
        self._waiting.clear()

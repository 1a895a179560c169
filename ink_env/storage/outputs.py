"""Refusing, before the work begins, an output that cannot be written or that would destroy an input."""

import os
from collections.abc import Iterable
from pathlib import Path

from ink_env.errors import InkError
from ink_env.storage.files import AnyPath, CannotWrite, check_path, check_unprotected


def check_outputs(*paths: AnyPath | None, inputs: Iterable[AnyPath | None] = ()) -> None:
    """Raise `InkError` unless each of `paths` can be written without overwriting another or one of `inputs`.

    A file is recognised under any of its names. There are no `inputs` by default, and a None is passed over.
    """
    read = {_identity(path) for path in inputs if path}
    written = set()
    for path in (path for path in paths if path is not None):
        check_path(path)
        real = Path(os.path.realpath(path))
        if real.is_dir():
            raise CannotWrite(f"{path}: cannot write it: it is a folder")
        if os.path.exists(path) and not os.path.isfile(path):
            continue  # a pipe or a device
        if not real.parent.is_dir():
            raise CannotWrite(f"{path}: cannot write it: its folder does not exist")
        if not os.access(real.parent, os.W_OK):
            raise CannotWrite(f"{path}: cannot write it: its folder is read-only")
        identity = _identity(path)
        if identity in read:
            raise InkError(f"{path}: this file is also an input, and writing would overwrite it")
        if identity in written:
            raise InkError(f"{path}: the command names this file twice, and would overwrite it")
        check_unprotected(path)
        written.add(identity)


def _identity(path: AnyPath) -> object:
    """The same for a file's links, and for its other spellings on a file system that ignores case."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        status = None
    if status and status.st_ino:
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(os.fsdecode(path).replace("\0", "")))

"""Writing a Minari dataset in a process of its own.

HDF5 crashes its process when the disk fills, and its clean-up code swallows Ctrl-C. Minari writes only to
the folder that an environment variable names. The child is this module, run as a program: it reads the
options and then lists of episodes from its parent, until None. If it fails, it prints the cause.
"""

import contextlib
import os
import pickle
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any, NoReturn

import cloudpickle

from ink_env.errors import InkError

_EPISODES_A_WRITE = 100


def write_dataset(root: Path, dataset_id: str, buffers: Iterable[Any], options: dict[str, Any]) -> None:
    """Write a dataset of Minari's `EpisodeBuffer`s, with the scratch folder `root` for Minari's own."""
    waiting = iter(buffers)
    lists = iter(lambda: list(islice(waiting, _EPISODES_A_WRITE)), [])
    settings = {"MINARI_DATASETS_PATH": str(root), "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, dataset_id],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | settings,
        start_new_session=True,  # so that it outlives a killed parent for long enough to tidy up
    )
    assert child.stdin
    try:
        for message in chain([options], lists, [None]):
            try:
                cloudpickle.dump(message, child.stdin)
                child.stdin.flush()
            except OSError:
                break  # it has failed, and tells why below
    except BaseException:
        child.kill()
        raise
    finally:
        cause = child.communicate()[0].decode(errors="replace").strip()
    if child.returncode:
        cause = cause or f"its writer ended with status {child.returncode}"
        raise InkError(f"cannot write the Minari dataset {dataset_id}: {cause}")


def _write(dataset_id: str) -> None:
    import minari

    options = pickle.load(sys.stdin.buffer)
    dataset = minari.create_dataset_from_buffers(dataset_id, pickle.load(sys.stdin.buffer), **options)
    while (buffers := pickle.load(sys.stdin.buffer)) is not None:
        dataset.update_dataset_from_buffer(buffers)


def _fail(error: BaseException | None) -> NoReturn:
    """Leave at once, since HDF5 cannot be trusted after an error."""
    shutil.rmtree(os.environ["MINARI_DATASETS_PATH"], ignore_errors=True)
    number = re.search(r"errno(?: =)? (\d+)", str(error), re.IGNORECASE)
    cause = os.strerror(int(number[1])).lower() if number else f"{type(error).__name__}: {error}"
    with contextlib.suppress(OSError):
        os.write(1, cause.encode(errors="replace"))
    os._exit(1)


if __name__ == "__main__":
    sys.stdout = sys.stderr
    # h5py meets most failed writes as it frees an object, where it cannot raise.
    sys.unraisablehook = lambda unraisable: _fail(unraisable.exc_value)
    try:
        _write(sys.argv[1])
    except BaseException as error:
        _fail(error)

"""Options that several commands share."""

import argparse
import os
from pathlib import Path


def add_components(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--components", metavar="FILE", help="a components file (default: the standard set)")


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=int, default=1, metavar="W", help="processes to use (default: 1)")
    parser.add_argument(
        "--ray",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="run on a Ray cluster or, with no address, on a local instance",
    )


def check_outputs(*paths: str | None, inputs: tuple[str | None, ...] = ()) -> None:
    """Refuse now what would otherwise fail, or destroy a file, after a long run."""
    from ink_env import InkError

    taken = {os.path.realpath(path) for path in inputs if path}
    for path in (path for path in paths if path is not None):
        real = Path(os.path.realpath(path))
        if real.is_dir():
            raise InkError(f"{path}: cannot write it: it is a folder")
        if os.path.exists(path) and not os.path.isfile(path):
            continue  # a pipe or a device
        if not real.parent.is_dir():
            raise InkError(f"{path}: cannot write it: its folder does not exist")
        if not os.access(real.parent, os.W_OK):
            raise InkError(f"{path}: cannot write it: its folder is read-only")
        if str(real) in taken:
            raise InkError(f"{path}: the command names this file twice, and would overwrite it")
        taken.add(str(real))

"""Options that several commands share."""

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ink_env._io.files import AnyPath


def add_components(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--components", metavar="FILE", help="a components file (default: the standard set)")


def add_env(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--env",
        metavar="ID",
        help="the task and its observations: InkDraft-v0, InkMini-v0, InkGrid-v0 or InkSolo-v0 (default)",
    )


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=int, default=1, metavar="W", help="processes to use (default: 1)")
    parser.add_argument(
        "--ray",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="run on a Ray cluster or, with no address, on a local instance",
    )


def check_outputs(*paths: "AnyPath | None", inputs: "Iterable[AnyPath | None]" = ()) -> None:
    """Refuse now what would otherwise fail, or destroy a file, after a long run.

    An agent's inputs are its entrant's `files`.
    """
    from ink_env._io import outputs

    outputs.check_outputs(*paths, inputs=inputs)

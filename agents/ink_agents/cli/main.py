"""The entry point. Only the subcommand that was named is imported, so that `ink --help` is quick."""

import contextlib
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ink_agents.cli.parser import Parser

# Each is a module of this package with `configure(parser)` and `run(args)`.
COMMANDS = {
    "train": "train an agent from a config",
    "eval": "benchmark agents against Sumi's levels",
    "study": "train methods with several seeds, and compare them",
    "tune": "search for good settings of a config",
    "plot": "draw the learning curves of runs",
    "arena": "seat agents against each other",
    "contest": "rank entries that nobody has checked, each in a process of its own",
    "serve": "answer positions on standard input, as an exec: program does",
    "rollout": "play games and write their records",
    "replay": "show a recorded game",
    "analyse": "find the mistakes and the luck in recorded solo games",
    "advise": "print the champion's lines for a position",
    "calibrate": "fit and check a value network's chances of winning",
    "dataset": "turn records into arrays or a Minari dataset",
    "play": "play against Sumi in the browser",
    "bench": "measure speed, beside other environments",
    "compile": "compile the kernels now, for an image or a cluster",
    "components": "export or check a components file",
}
SPELLINGS = {"analyze": "analyse"}
BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141  # as a shell reports a program that SIGPIPE ended


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None and sys.platform == "win32":  # Elsewhere the shell has done this, and the import is slow.
        from ink_env.checks.commands import received

        words = received(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names may not fit the terminal's encoding
    try:
        status = _run(words)
        if sys.stdout is not None:
            sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("\nink: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        _drop_unwritable_output()
        return PIPE_CLOSED
    except OSError as error:
        _drop_unwritable_output()
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
    except MemoryError:
        return _refuse("there is not enough memory for this")
    except ValueError as error:
        from ink_env.errors import InkError

        if not isinstance(error, InkError):
            raise
        return _refuse(error)


def _run(words: list[str]) -> int:
    words = [SPELLINGS.get(word, word) for word in words[:1]] + words[1:]
    parser = Parser(
        prog="ink",
        description="Train, benchmark and watch agents that play the board game INK.",
        epilog="`ink COMMAND --help` lists the options of a command.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        for name, summary in COMMANDS.items()
    }
    if words and words[0] in COMMANDS:
        command = import_module(f"ink_agents.cli.{words[0]}")
        command.configure(parsers[words[0]])
        return command.run(parsers[words[0]].parse_args(words[1:])) or 0
    if parser.parse_args(words).version:
        from importlib.metadata import version

        print(f"ink-env {version('ink-env')}")
        return 0
    parser.print_help(sys.stderr)
    return BAD_INPUT


def _refuse(cause: object) -> int:
    print(f"ink: error: {cause}", file=sys.stderr)
    return BAD_INPUT


def _drop_unwritable_output() -> None:
    """Otherwise Python tries again as it exits, and complains."""
    try:
        sys.stdout.flush()
    except OSError:
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

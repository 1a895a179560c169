"""The entry point. Only the subcommand that was named is imported, so that `ink --help` is quick."""

import argparse
import contextlib
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ink_agents.cli.parser import Parser

# Each command is a module of this package with `configure(parser)` and `run(args)`.
GROUPS = {
    "main commands": {
        "train": "train an agent from a config",
        "eval": "measure how often agents win the solo game",
        "play": "play the game in your browser",
    },
    "run experiments": {
        "study": "train methods with several seeds, and compare them",
        "tune": "search for good settings of a config",
        "plot": "draw the learning curves of runs",
    },
    "hold competitions": {
        "arena": "let agents play against each other, and rate them",
        "contest": "rank other people's agents, with limits on time and memory",
        "serve": "run an agent as a program that reads and writes lines of JSON",
    },
    "record and examine games": {
        "rollout": "let agents play, and record their games",
        "dataset": "turn recorded games into data for offline learning",
        "replay": "show a recorded game",
        "analyse": "find the mistakes and the luck in recorded solo games",
        "advise": "print the best lines of play for a position",
    },
    "set up and check": {
        "components": "write, check or draw a set of tiles and cards",
        "calibrate": "make a value network's chances of winning match its results",
        "compile": "compile the engine and the agents now, and not on first use",
        "bench": "measure speed, beside other environments",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}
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
    except OSError as error:
        from ink_env.storage.files import is_closed_pipe

        reader_has_gone = is_closed_pipe(error, sys.stdout or sys.stderr)
        _drop_unwritable_output()
        if reader_has_gone:
            return PIPE_CLOSED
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
    if words and words[0] in COMMANDS:
        command = import_module(f"ink_agents.cli.{words[0]}")
        return command.run(parser_of(words[0]).parse_args(words[1:])) or 0
    parser = Parser(
        prog="ink",
        usage="ink [-h] [--version] COMMAND ...",
        description=_overview(),
        epilog="`ink COMMAND --help` lists the options of a command.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    # argparse cannot list commands in groups, so it is left only to refuse an unknown one.
    parser.add_argument("command", nargs="?", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    if parser.parse_args(words).version:
        from importlib.metadata import version

        print(f"ink-env {version('ink-env')}")
        return 0
    parser.print_help(sys.stderr)
    return BAD_INPUT


def parser_of(command: str) -> Parser:
    summary = COMMANDS[command]
    parser = Parser(prog=f"ink {command}", description=f"{summary[0].upper()}{summary[1:]}.")
    import_module(f"ink_agents.cli.{command}").configure(parser)
    return parser


def _overview() -> str:
    lines = ["Train, benchmark and watch agents that play the board game INK."]
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<12}{summary}" for name, summary in group.items())]
    return "\n".join(lines)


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

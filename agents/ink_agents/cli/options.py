"""Options that several commands share."""

import argparse
import contextlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ink_env.storage.files import AnyPath


def add_components(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--components",
        metavar="FILE",
        help="play with the tiles and cards of this components file (default: the standard set)",
    )


def add_sets(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--components",
        action="append",
        metavar="FILE",
        help="play with the tiles and cards of this components file, or of a family of sets such as "
        "test-tiles-v1 (default: the standard set); may be repeated, and each game then draws one of "
        "the sets",
    )


def one_or_all(values: list[str] | None) -> str | list[str] | None:
    """What a repeatable option was given, as the same argument takes it in Python."""
    return values[0] if values and len(values) == 1 else values


def add_env(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--env",
        metavar="ID",
        help="the environment to play in: InkDraft-v0, InkMini-v0, InkGrid-v0, InkSolo-v0 or InkText-v0 "
        "(default: the one that the agents learned in, or else InkSolo-v0)",
    )
    parser.add_argument(
        "--env-option",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="an option of that environment, such as partner=ppo or window=12; may be repeated",
    )


def settings_of(texts: Iterable[str], example: str) -> dict[str, Any]:
    """The values of some `key=value`. One that is not TOML is text, so it needs no quotes."""
    from ink_env.checks.messages import show
    from ink_env.errors import InkError
    from ink_env.storage.files import parse_toml

    def value_of(text: str) -> Any:
        if "\n" not in text:
            with contextlib.suppress(InkError):
                return parse_toml(f"value = {text}", "")["value"]
        with contextlib.suppress(ValueError):
            return float(text)  # TOML has no ".5"
        return {"true": True, "false": False}.get(text.lower(), text)

    settings: dict[str, Any] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise InkError(f"a setting has the form KEY=VALUE, such as {example}, not {show(text)}")
        if key in settings and settings[key] != value_of(value):
            raise InkError(f"{show(key)} is set twice; give it once, with a list if it takes several values")
        settings[key] = value_of(value)
    return settings


def env_options_of(args: argparse.Namespace) -> dict[str, Any]:
    return settings_of(args.env_option, "partner=ppo")


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers",
        type=int,
        default=1,
        metavar="W",
        help="the number of processes that share the work (default: 1)",
    )
    parser.add_argument(
        "--ray",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="run the workers on the Ray cluster at this address, or without an address on a local Ray",
    )


def add_resume(parser: argparse.ArgumentParser, what: str, again: str | None = None) -> None:
    """`what` is reused with --resume. `again` is the kind of thing that --again names, if it is offered."""
    parser.add_argument(
        "--resume",
        action="store_true",
        help=f"reuse the {what} of your own code; with this you say that the code and its data are unchanged",
    )
    if again:
        parser.add_argument(
            "--again",
            action="append",
            default=[],
            metavar=again,
            help=f"with --resume, set aside the {what} of this {again.lower()}, because it has changed; may "
            "be repeated",
        )


def add_gpus(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--gpus",
        type=float,
        default=0,
        metavar="G",
        help="the share of a GPU that each of Ray's workers asks for, such as 0.5 (default: 0)",
    )


def check_outputs(*paths: "AnyPath | None", inputs: "Iterable[AnyPath | None]" = ()) -> None:
    """Refuse now what would otherwise fail, or destroy a file, after a long run.

    An agent's inputs are its entrant's `files`.
    """
    from ink_env.storage import outputs

    outputs.check_outputs(*paths, inputs=inputs)

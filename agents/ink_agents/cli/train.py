"""`ink train`."""

import argparse

from ink_agents.cli.options import add_sets, add_workers, one_or_all, settings_of

_FLAGS = ("algorithm", "minutes", "steps", "seed", "threads", "device", "components")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config",
        nargs="?",
        metavar="CONFIG",
        help="what to train: a TOML file, or the name of a shipped config, such as ppo, value, cnn, "
        "zero, bc or sb3; may be left out with --resume",
    )
    parser.add_argument(
        "--out",
        required=True,
        metavar="DIR",
        help="the run directory, into which the weights and the log are written",
    )
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes",
        type=float,
        metavar="M",
        help="train until the whole run has taken this long, without start-up and compiling (default: "
        "the config's budget)",
    )
    budget.add_argument(
        "--steps",
        type=int,
        metavar="N",
        help="train until the whole run has learned from this many decisions (default: the config's budget)",
    )
    parser.add_argument(
        "--seed",
        type=int,
        metavar="S",
        help="the seed of the network's first weights and of the training deals (default: the config's, "
        "or else 0)",
    )
    parser.add_argument(
        "--threads",
        type=int,
        metavar="T",
        help="the number of threads for the engine and for torch (default: the config's, or else 1)",
    )
    parser.add_argument(
        "--device",
        help="where the network learns: cpu, cuda, cuda:N, mps, or auto for a CUDA GPU if there is one "
        "(default: the config's, or else auto)",
    )
    add_sets(parser)
    parser.add_argument(
        "--algorithm",
        metavar="MODULE:CLASS",
        help="name your own algorithm again when you resume its run, since a run directory never "
        "imports code by itself",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a key of the config, such as validation.games=100; may be repeated",
    )
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in DIR")
    add_workers(parser)
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def run(args: argparse.Namespace) -> None:
    from ink_agents.training import train
    from ink_env.errors import InkError

    overrides = settings_of(args.set, "validation.games=100")
    args.components = one_or_all(args.components)
    for flag in _FLAGS:
        if (value := getattr(args, flag)) is not None and overrides.setdefault(flag, value) != value:
            raise InkError(f"--{flag} and --set {flag} disagree; give one of them")
    train(
        args.config,
        out=args.out,
        overrides=overrides,
        resume=args.resume,
        workers=args.workers,
        ray=args.ray,
        quiet=args.quiet,
    )

"""`ink train`."""

import argparse

from ink_agents.cli.options import add_sets, add_workers, one_or_all, settings_of

_FLAGS = ("algorithm", "minutes", "steps", "seed", "threads", "device", "components")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config",
        nargs="?",
        metavar="CONFIG",
        help="a TOML file, or a shipped name such as cnn, ppo, value or zero; may be left out with --resume",
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the run directory")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, metavar="M", help="the whole run's time, less compilation")
    budget.add_argument("--steps", type=int, metavar="N", help="the whole run's decisions")
    parser.add_argument("--seed", type=int, metavar="S", help="seeds the network and the training deals")
    parser.add_argument("--threads", type=int, metavar="T", help="threads for the engine and for torch")
    parser.add_argument("--device", help="auto (a CUDA GPU if there is one), cpu, cuda, cuda:N or mps")
    add_sets(parser)
    parser.add_argument(
        "--algorithm", metavar="MODULE:CLASS", help="name your own algorithm, to resume its run"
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

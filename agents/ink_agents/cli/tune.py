"""`ink tune`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ink_agents.cli.options import add_resume, settings_of

if TYPE_CHECKING:
    from ink_agents.training.tuning import Range

MAX_TRIALS = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config",
        nargs="?",
        metavar="CONFIG",
        help="the config to tune: a TOML file, or the name of a shipped one; may be left out to go on "
        "with the search in DIR",
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the search and its runs")
    parser.add_argument(
        "--trials",
        type=int,
        default=20,
        metavar="N",
        help="the number of trials in all, each of which is one short run (default: 20)",
    )
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, metavar="M", help="the budget of each trial, in minutes")
    budget.add_argument("--steps", type=int, metavar="N", help="the budget of each trial, in steps")
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="KEY=RANGE",
        help="a key of the config, and the values to try as LOW:HIGH, LOW:HIGH:log or A,B,C; may be repeated",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a key of the config in every trial; may be repeated",
    )
    add_resume(parser, "trials")


def run(args: argparse.Namespace) -> None:
    from ink_env import InkError
    from ink_env.checks.libraries import require
    from ink_env.checks.numbers import whole_number
    from ink_env.storage.files import check_path

    require("tune", "optuna", "sqlalchemy", "torch")
    from ink_agents.training import load_config, tuning

    check_path(args.out)
    trials, out = whole_number(args.trials, "--trials", 1, MAX_TRIALS), Path(args.out)
    budget = {"minutes": args.minutes, "steps": args.steps}
    overrides = settings_of(args.set, "validation.games=100")
    for key in overrides.keys() & budget:
        raise InkError(f"give each trial's budget as --{key}, and not with --set")
    has_budget = args.minutes is not None or args.steps is not None
    if args.config is None and not (has_budget or args.vary or args.set):
        config, ranges = tuning.stored_search(out)
    elif args.config is not None and has_budget and (ranges := args.vary):
        config = load_config(args.config, overrides | budget)
    elif args.config is not None and args.resume and not (has_budget or args.vary):
        stored, ranges = tuning.stored_definition(out)
        budget = {key: stored.get(key) for key in budget}
        config = load_config(args.config, overrides | budget)
    else:
        raise InkError("a search needs a CONFIG, --minutes or --steps, and at least one --vary")
    study = tuning.search(config, [*map(range_of, ranges)], trials, out, args.config, args.resume)
    ended = tuning.ended(study)
    errors = [trial.user_attrs["error"] for trial in ended if "error" in trial.user_attrs]
    tally = f"{len(errors)} of {len(ended)} trials failed"
    if not any(trial.state.name == "COMPLETE" for trial in ended):
        last = f". The last error: {errors[-1]}" if errors else ""
        raise InkError(f"no trial has finished, and {tally}; ask for more --trials to go on{last}")
    print(f"Best score {study.best_value:.4f}, with {study.best_params}: {out / tuning.BEST}")
    if errors:
        print(f"{tally}.")


def range_of(text: str) -> "Range":
    """KEY=LOW:HIGH, KEY=LOW:HIGH:log or KEY=A,B,C."""
    from ink_agents.training.tuning import Range
    from ink_env import InkError
    from ink_env.checks.messages import show

    key, equals, rest = text.partition("=")
    if not equals:
        raise InkError(f"--vary takes KEY=LOW:HIGH, KEY=LOW:HIGH:log or KEY=A,B,C, not {show(text)}")
    is_span = ":" in rest and "," not in rest
    words = rest.removesuffix(":log").split(":") if is_span else rest.split(",")
    values = [settings_of([f"value={word}"], "")["value"] for word in words]
    return Range(text, key, values, is_span, rest.endswith(":log"))

"""Search for good settings with Optuna. Needs the `tune` extra.

    python scripts/tune.py ppo --out runs/search --minutes 2 --vary ppo.learning_rate=1e-4:1e-2:log

Run the same command again to go on after any interruption, or with more --trials. A trial that was cut
short resumes from its checkpoint. The best settings so far are in OUT/best.toml.
"""

import argparse
import functools
import os
import sys
from pathlib import Path
from typing import Any

from ink_env import InkError
from ink_env._checks.libraries import require
from ink_env._io.files import write_atomic
from ink_env._io.locks import locked
from ink_env._io.outputs import check_outputs
from ink_env.components import STANDARD

try:
    require("tune", "optuna", "torch")
except InkError as missing:
    print(f"tune.py: error: {missing}", file=sys.stderr)
    sys.exit(2)

import optuna
import tomli_w
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState
from sqlalchemy import URL

from ink_agents.cli.options import settings_of
from ink_agents.players.registry import BUILT_IN
from ink_agents.training import Config, load_config, read_metrics, train
from ink_agents.training.config.files import unambiguous
from ink_agents.training.config.schema import STARTS, paths_of
from ink_agents.training.run.starts import implied_overrides
from ink_agents.weights import NotFinite

FINISHED = (TrialState.COMPLETE, TrialState.PRUNED)
RUNGS = 10  # the points of a trial's budget at which it is compared with the others


def score(row: dict[str, float]) -> float:
    """The bottles left tell trials apart before their first wins."""
    return row["validation/win_rate"] - row["validation/bottles_left"] / 100


def run_trial(study: optuna.Study, trial: optuna.Trial, config: Config, out: Path) -> None:
    run = out / trial.user_attrs.get("run", f"trial-{trial.number}")
    trial.set_user_attr("run", run.name)
    reported = set()

    def goes_on(row: dict[str, float]) -> bool:
        rung = int(row["progress"] * RUNGS)
        if "validation/win_rate" not in row or rung in reported:
            return True
        reported.add(rung)
        trial.report(score(row), rung)
        return not trial.should_prune()

    try:
        finished = train(config, goes_on, out=run, overrides=trial.params, resume=True, quiet=True).finished
    except NotFinite:  # these settings diverge
        finished = False
    if finished:
        value = score(read_metrics(run)[-1])
        study.tell(trial, value)
    else:
        study.tell(trial, state=TrialState.PRUNED)
    print(
        f"{run}: {f'score {value:.4f}' if finished else 'stopped early'} with {trial.params}", file=sys.stderr
    )


def search(config: Config, ranges: list[str], trials: int, out: Path) -> optuna.Study:
    space = dict(parse_range(text, config) for text in ranges)
    storage = optuna.storages.RDBStorage(str(URL.create("sqlite", database=str(out / "study.db"))))
    study = optuna.create_study(
        storage=storage, study_name="search", direction="maximize", load_if_exists=True
    )
    definition = {"config": config.to_dict(), "ranges": sorted(ranges)}
    if study.user_attrs.get("definition", definition) != definition:
        raise InkError(
            f"{out}: it holds a search with another config, budget or ranges; choose another --out"
        )
    study.set_user_attr("definition", definition)

    for cut_short in study.get_trials(states=[TrialState.RUNNING]):
        study.enqueue_trial(cut_short.params, cut_short.user_attrs)
        study.tell(cut_short.number, state=TrialState.FAIL)
    # A new seed each time, or a resumed search would draw its first settings again.
    study.sampler = optuna.samplers.TPESampler(seed=(config.seed + len(study.trials)) % 2**32)
    study.pruner = optuna.pruners.MedianPruner(n_warmup_steps=RUNGS // 3)
    while len(study.get_trials(states=FINISHED)) < trials:
        run_trial(study, study.ask(space), config, out)
        if study.get_trials(states=[TrialState.COMPLETE]):
            write_atomic(out / "best.toml", tomli_w.dumps(load_config(config, study.best_params).to_dict()))
    return study


def parse_range(text: str, config: Config) -> tuple[str, BaseDistribution]:
    """KEY=LOW:HIGH, KEY=LOW:HIGH:log or KEY=A,B,C. Each value named must suit the config."""
    key, _, rest = text.partition("=")
    words = rest.removesuffix(":log").split(":") if ":" in rest else rest.split(",")
    values: list[Any] = [settings_of([f"value={word}"], "")["value"] for word in words]
    for value in values:
        load_config(config, {key: value})
    if ":" not in rest:
        return key, CategoricalDistribution(values)
    try:
        low, high = values
        kind = IntDistribution if isinstance(setting(config, key, low), int) else FloatDistribution
        return key, kind(low, high, log=rest.endswith(":log"))
    except (TypeError, ValueError) as error:
        raise InkError(f"--vary {text}: expected KEY=LOW:HIGH or KEY=LOW:HIGH:log ({error})") from None


def setting(config: Config, key: str, value: object) -> object:
    """`value` in the type that the config gives it: 0:1 is a range of fractions where the key takes them."""
    return functools.reduce(getattr, key.strip().split("."), load_config(config, {key: value}))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("config", metavar="CONFIG", help="a TOML file, or a shipped name")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the study and its runs")
    parser.add_argument("--trials", type=int, default=20, help="how many in all (default: 20)")
    budget = parser.add_mutually_exclusive_group(required=True)
    budget.add_argument("--minutes", type=float, help="of each trial")
    budget.add_argument("--steps", type=int, help="of each trial")
    parser.add_argument(
        "--vary", action="append", required=True, metavar="KEY=RANGE", help="LOW:HIGH, LOW:HIGH:log or A,B,C"
    )
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for every trial")
    args = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        overrides = settings_of(args.set, "validation.games=100") | {
            "minutes": args.minutes,
            "steps": args.steps,
        }
        config = load_config(args.config, overrides)
        # best.toml must find its components, weights and code from its own folder.
        training, validation = (
            [
                path if path.removeprefix(BUILT_IN) == STANDARD else os.path.abspath(path)
                for path in paths_of(sets)
            ]
            for sets in (config.components, config.validation.components)
        )
        code = {"algorithm": config.algorithm, "reward": config.reward or ""}
        named = {key: os.path.abspath(name) for key, name in code.items() if ".py:" in name}
        named |= {key: unambiguous(name) for key in STARTS if (name := getattr(config, key))}
        config = load_config(config.with_sets(training, validation), named | implied_overrides(config))
        args.out.mkdir(parents=True, exist_ok=True)
        inputs = [args.config, *training, *validation]
        check_outputs(args.out / "best.toml", args.out / "study.db", inputs=inputs)
        with locked(args.out / ".lock", f"{args.out}: another process is searching here"):
            study = search(config, args.vary, args.trials, args.out)
    except (InkError, OSError) as error:
        parser.exit(2, f"tune.py: error: {error}\n")
    except KeyboardInterrupt:
        return 130
    if study.get_trials(states=[TrialState.COMPLETE]):
        print(f"Best score {study.best_value:.4f}, with {study.best_params}: {args.out / 'best.toml'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

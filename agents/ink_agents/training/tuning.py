"""Searching for good settings with Optuna, on the validation deals. Needs the `tune` extra."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import optuna
import tomli_w
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.exceptions import StorageInternalError
from optuna.trial import TrialState
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from ink_agents.adapters.importing import USER_ERRORS, describe
from ink_agents.migrations.config import upgraded_config
from ink_agents.runs import read_metrics
from ink_agents.training.config.files import load_config, paths_beside, unambiguous
from ink_agents.training.config.overrides import dotted
from ink_agents.training.config.own import MAY_NAME_CODE, code_named_in, names_code
from ink_agents.training.config.own_code import OwnCode, own_code_of
from ink_agents.training.config.schema import STARTS, Config, paths_of
from ink_agents.training.loop import train
from ink_agents.training.run.starts import implied_overrides
from ink_agents.weights import NotFinite
from ink_env import InkError
from ink_env.components import BUILT_IN, STANDARD
from ink_env.storage.files import CannotWrite, cause_of, write_atomic
from ink_env.storage.locks import locked
from ink_env.storage.outputs import check_outputs

BEST, DATABASE = "best.toml", "study.db"
RUNGS = 10  # the points of a trial's budget at which it is compared with the others
MOST_REFUSED = 1000  # draws in a row
_DATABASE_ERRORS = (SQLAlchemyError, StorageInternalError)


class Range(NamedTuple):
    """What a key may be: one of `values`, or anything between the two."""

    text: str  # as it was typed
    key: str
    values: list[Any]
    is_span: bool
    is_log: bool


def search(
    config: Config,
    ranges: Sequence[Range],
    trials: int,
    out: Path,
    source: str | None = None,
    resume: bool = False,
) -> optuna.Study:
    """Go on until the search in `out` has `trials` that have ended. `source` is the config's file.

    `resume` says that the user's code and its data are what they were in the earlier trials.
    """
    config = _portable(config)
    space = {each.key: distribution_of(each, config) for each in ranges}
    if len(space) < len(ranges):
        raise InkError("--vary names a key twice")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InkError(f"{out}: cannot make a folder here: {cause_of(error)}") from None
    inputs = [source, *paths_of(config.components), *paths_of(config.validation.components)]
    check_outputs(out / BEST, out / DATABASE, inputs=inputs)
    with locked(out / ".lock", f"{out}: another process is searching here"), _explained_failures(out):
        study, config = _opened(config, ranges, out, resume)
        while len(ended(study)) < trials:
            _run_trial(study, _draw(study, space, config), config, out)
            _save_best(study, config, out)
        _save_best(study, config, out)
    return study


@contextlib.contextmanager
def _explained_failures(out: Path) -> Iterator[None]:
    """Any call of Optuna's may meet a full disk, or a database that is locked or damaged."""
    try:
        yield
    except _DATABASE_ERRORS as error:
        cause: BaseException = error
        while cause.__cause__:  # SQLite's own words are the clearest.
            cause = cause.__cause__
        raise InkError(
            f"{out / DATABASE}: Optuna cannot use it: {cause}. Once that is mended, the same command goes on"
        ) from None


def stored_definition(out: Path) -> tuple[dict[str, Any], list[str]]:
    """The table of the config and the ranges that the search in `out` began with."""
    with _explained_failures(out):
        stored = (out / DATABASE).is_file() and _study_in(out).user_attrs.get("definition")
    if not stored:
        raise InkError(f"{out}: it holds no search to go on with; give a CONFIG, a budget and --vary")
    return upgraded_config(stored["config"], str(out / DATABASE)), stored["ranges"]


def stored_search(out: Path) -> tuple[Config, list[str]]:
    """The config and the ranges that the search in `out` began with. It never imports what they name."""
    table, ranges = stored_definition(out)
    varied = {text.partition("=")[0].strip() for text in ranges}
    if _code_in(table) or not varied.isdisjoint(MAY_NAME_CODE):
        raise InkError(f"{out}: its search names code, so give its CONFIG again, with --resume")
    return load_config(table), ranges


def _code_in(table: Mapping[str, Any]) -> dict[str, str]:
    return {key: name for key, name in dotted(table).items() if names_code(key, name)}


def ended(study: optuna.Study) -> list[optuna.trial.FrozenTrial]:
    """A refused draw and a trial that was cut short have failed for Optuna, but do not count here."""
    finished = (TrialState.COMPLETE, TrialState.PRUNED)
    return [trial for trial in study.trials if trial.state in finished or "error" in trial.user_attrs]


def distribution_of(span: Range, config: Config) -> BaseDistribution:
    """Each value that is named must suit the config."""
    for value in span.values:
        table: Any = load_config(config, {span.key: value})
    if not span.is_span:
        return CategoricalDistribution(span.values)
    *above, key = (part.strip() for part in span.key.split("."))
    for name in above:
        table = table[name] if isinstance(table, dict) else getattr(table, name)
    try:
        low, high = span.values
        if isinstance(table, dict | None):  # The options of a network have no declared types.
            kind = IntDistribution if type(low) is type(high) is int else FloatDistribution
            return kind(low, high, log=span.is_log)
        if not isinstance(getattr(table, key), int):  # 0:1 is a range of fractions where the key takes them
            return FloatDistribution(low, high, log=span.is_log)
        steps = [getattr(rule, "multiple_of", 1) for rule in type(table).model_fields[key].metadata]
        return IntDistribution(low, high, log=span.is_log, step=1 if span.is_log else max(steps, default=1))
    except (TypeError, ValueError) as error:
        raise InkError(f"--vary {span.text}: expected KEY=LOW:HIGH or KEY=LOW:HIGH:log ({error})") from None


def score(row: Mapping[str, float]) -> float:
    """The bottles left tell trials apart before their first wins."""
    return row["validation/win_rate"] - row["validation/bottles_left"] / 100


def _portable(config: Config) -> Config:
    """best.toml must find its components, weights and code from its own folder."""
    training, validation = (
        [
            path if path.removeprefix(BUILT_IN) == STANDARD else os.path.abspath(path)
            for path in paths_of(sets)
        ]
        for sets in (config.components, config.validation.components)
    )
    named = {key: unambiguous(name) for key in STARTS if (name := getattr(config, key))}
    for key, name in code_named_in(config).items():
        if key == "teacher":  # It may name both a run and a file.
            named |= paths_beside({key: name}, Path(BEST).absolute())
        elif ".py:" in name:
            named[key] = os.path.abspath(name)
    return load_config(config.with_sets(training, validation), named)


def _study_in(out: Path) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        storage = optuna.storages.RDBStorage(str(URL.create("sqlite", database=str(out / DATABASE))))
    except (SQLAlchemyError, RuntimeError) as error:
        raise InkError(f"{out / DATABASE}: Optuna cannot open it: {str(error).splitlines()[0]}") from None
    return optuna.create_study(
        storage=storage, study_name="search", direction="maximize", load_if_exists=True
    )


def _opened(config: Config, spans: Sequence[Range], out: Path, resume: bool) -> tuple[optuna.Study, Config]:
    """The search in `out`, ready for its next trial, and the config that it began with."""
    study, whole = _study_in(out), load_config(config, implied_overrides(config))
    ranges = sorted(each.text for each in spans)
    if stored := study.user_attrs.get("definition"):
        # The stored table is data, so it is loaded only if it names the code that the user has named.
        table = upgraded_config(stored["config"], str(out / DATABASE))
        has_same_code = _code_in(table) == code_named_in(config)
        before = _portable(load_config(table)).to_dict() if has_same_code else None
        if stored["ranges"] != ranges or before not in (whole.to_dict(), config.to_dict()):
            raise InkError(
                f"{out}: it holds a search with another config, budget or ranges. "
                "Choose another --out, or give only --out and --trials to go on with that search"
            )
        whole = whole if before == whole.to_dict() else load_config(config.to_dict())
    else:
        study.set_user_attr("definition", {"config": whole.to_dict(), "ranges": ranges})
    _check_code(study, _code_of(whole, spans), out, resume)
    for cut_short in study.get_trials(states=[TrialState.RUNNING]):
        is_ours = cut_short.params.keys() <= {text.partition("=")[0] for text in ranges}
        if is_ours and "error" not in cut_short.user_attrs and not _refusal(whole, cut_short.params):
            study.enqueue_trial(cut_short.params, cut_short.user_attrs)
        study.tell(cut_short.number, state=TrialState.FAIL)
    # A new seed each time, or a resumed search would draw its first settings again.
    study.sampler = optuna.samplers.TPESampler(seed=(config.seed + len(study.trials)) % 2**32)
    study.pruner = optuna.pruners.MedianPruner(n_warmup_steps=RUNGS // 3)
    return study, whole


def _code_of(config: Config, ranges: Sequence[Range]) -> list[OwnCode]:
    """All the user's code that a trial may run."""
    varied = [
        {each.key: value} for each in ranges if each.key.strip() in MAY_NAME_CODE for value in each.values
    ]
    return [own for change in varied or [{}] for own in own_code_of(load_config(config, change)).values()]


def _check_code(study: optuna.Study, code: list[OwnCode], out: Path, resume: bool) -> None:
    """Trials from before and after an edit must not be ranked together."""
    now = [[own.digests, own.fingerprint] for own in code]
    before = study.user_attrs.get("code")
    if code and any(trial.state != TrialState.FAIL for trial in study.trials):
        names = ", ".join(dict.fromkeys(own.name for own in code))
        if before not in (None, now):
            raise InkError(
                f"{out}: your code ({names}) has changed since its trials, so new ones could not be ranked "
                "with them. Choose another --out, or restore the code and add --resume"
            )
        if not resume and (before is None or any(own.fingerprint is None for own in code)):
            raise InkError(
                f"{out}: its trials ran your own code ({names}), and only you know whether that code or its "
                "data have changed. If they have not, add --resume. If they have, choose another --out"
            )
    study.set_user_attr("code", now)


def _draw(study: optuna.Study, space: dict[str, BaseDistribution], config: Config) -> optuna.Trial:
    """Settings that are each allowed may be refused together, and are then drawn again."""
    for _ in range(MOST_REFUSED):
        trial = study.ask(space)
        if not (refusal := _refusal(config, trial.params)):
            return trial
        study.tell(trial, state=TrialState.FAIL)
    raise InkError(
        f"the config refused {MOST_REFUSED:,} draws in a row; narrow the ranges. The last: {refusal}"
    )


def _refusal(config: Config, settings: Mapping[str, Any]) -> str | None:
    try:
        load_config(config, settings)
    except InkError as error:
        return str(error)
    return None


def _run_trial(study: optuna.Study, trial: optuna.Trial, config: Config, out: Path) -> None:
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

    state, value, news = TrialState.PRUNED, None, "stopped early"
    try:
        if train(config, goes_on, out=run, overrides=trial.params, resume=True, quiet=True).finished:
            state, value = TrialState.COMPLETE, score(read_metrics(run)[-1])
            news = f"score {value:.4f}"
    except NotFinite:  # pruned, since the sampler learns to avoid such settings, and nothing from a failure
        news = "diverged"
    except (CannotWrite, *_DATABASE_ERRORS):  # The settings are not at fault, so the trial is left to go on.
        raise
    except USER_ERRORS as error:
        cause = str(error) if isinstance(error, InkError) else describe(error)
        trial.set_user_attr("error", cause)
        state, news = TrialState.FAIL, f"failed ({cause})"
    study.tell(trial, value, state)
    print(f"{run}: {news} with {trial.params}", file=sys.stderr)


def _save_best(study: optuna.Study, config: Config, out: Path) -> None:
    if study.get_trials(states=[TrialState.COMPLETE]):
        best = _portable(load_config(config, study.best_params))
        write_atomic(out / BEST, tomli_w.dumps(best.to_dict()))

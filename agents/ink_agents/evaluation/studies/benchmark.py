"""Benchmarking what a study has trained, into one results document."""

from collections.abc import Collection, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ink_agents.evaluation import methods, schema
from ink_agents.evaluation.document import Document
from ink_agents.evaluation.studies.design import Method, Study
from ink_agents.evaluation.studies.runs import Run
from ink_agents.evaluation.win_rates import Benchmark
from ink_agents.matches.deals import choose_deals
from ink_agents.runs import read_segments
from ink_agents.training.run import checkpoints
from ink_env import InkError

STORE = "games.store"
Runs = Mapping[tuple[str, int], Run]


def benchmark_study(
    study: Study,
    runs: Runs,
    out: Path,
    command: str,
    resume: bool,
    again: Collection[str],
    workers: int,
    ray: str | None,
    gpus: float,
    quiet: bool,
) -> Document:
    """The document of the first task, with the study, all failures, and the documents of any other tasks."""
    failures = {
        method.label(run.seed): run.failure
        for method in study.methods
        for run in _runs_of(method, study, runs)
        if run.failure
    }
    documents = []
    for env in study.envs:
        entered = {
            method.name: (method, _agents_of(method, study, runs))
            for method in study.methods
            if env in method.envs
        }
        if agents := {label: name for _, named in entered.values() for label, name in named.items()}:
            deals = choose_deals(None, None, study.games)
            benchmark = Benchmark(agents, study.levels, deals, study.components, env=env)
            changed = [
                label for method, named in entered.values() if method.is_among(again) for label in named
            ]
            benchmark.run(out / STORE, workers, ray, gpus, not quiet, resume, changed)
            failures |= benchmark.failures
            benchmark.compare_only(
                [
                    _compared(method, sound, study)
                    for method, named in entered.values()
                    if (sound := [label for label in named if label not in benchmark.failures])
                ]
            )
            documents.append(benchmark.document())
    if not any(document["results"] for document in documents):
        raise InkError(failures_text(failures, "there is nothing to compare, since everything failed"))
    described = schema.Study(
        file=str(study.file),
        text=study.text,
        command=command,
        seeds=study.seeds,
        methods=[_described(method, study, runs, failures) for method in study.methods],
    )
    first = documents[0]
    return first | {
        "complete": not failures,
        "failures": [{"agent": label, "message": message} for label, message in failures.items()],
        "versions": first["versions"] | {"scipy": version("scipy"), "matplotlib": version("matplotlib")},
        "study": described.model_dump(),
        "other_tasks": documents[1:],
    }


def failures_text(failures: Mapping[str, str], heading: str) -> str:
    return "\n  ".join([f"{heading}:", *(f"{label}: {message}" for label, message in failures.items())])


def _runs_of(method: Method, study: Study, runs: Runs) -> list[Run]:
    return [runs[method.recipe.digest, seed] for seed in study.seeds] if method.recipe else []


def _agents_of(method: Method, study: Study, runs: Runs) -> dict[str, str]:
    """The name that loads each of its agents, by label."""
    if method.recipe is None:
        return {method.name: str(method.agent)}
    how = "".join(f"@{part}" for part in (method.recipe.code, method.effort) if part is not None)
    return {
        method.label(run.seed): f"{run.directory}{how}"
        for run in _runs_of(method, study, runs)
        if not run.failure
    }


def _compared(method: Method, labels: list[str], study: Study) -> methods.Method:
    if method.recipe is None:
        return methods.Method(method.name, labels, is_fixed=True)
    seeds = [seed for seed in study.seeds if method.label(seed) in labels]
    return methods.Method(method.name, labels, runs=(method.recipe.digest, *seeds))


def _described(method: Method, study: Study, runs: Runs, failures: Mapping[str, str]) -> schema.StudyMethod:
    described = []
    for run in _runs_of(method, study, runs):
        label, facts = method.label(run.seed), dict[str, Any]()
        if not run.failure:
            position, segments = checkpoints.position_of(run.directory), read_segments(run.directory)
            facts = {"steps": position.steps, "seconds": position.seconds, "segments": len(segments)}
            facts |= {key: segments[-1].get(key) for key in ("device", "versions")}
            facts["diverged"] = run.has_diverged()
        described.append(
            schema.StudyRun(
                seed=run.seed, agent=label, directory=str(run.directory), failed=label in failures, **facts
            )
        )
    return schema.StudyMethod(
        name=method.name,
        envs=list(method.envs),
        agent=method.agent,
        config=method.recipe.config if method.recipe else None,
        set=method.recipe.overrides if method.recipe else {},
        effort=method.effort,
        digest=method.recipe.digest if method.recipe else None,
        runs=described,
    )

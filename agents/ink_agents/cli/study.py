"""`ink study`."""

import argparse
import json
import sys
from pathlib import Path

from ink_agents.cli.options import add_gpus, add_resume, add_workers, settings_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "study", metavar="STUDY", help="the study: a TOML file, or the name of a shipped one, such as tasks"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the runs and the results")
    parser.add_argument(
        "--seeds", type=int, metavar="N", help="train with the seeds 1 to N, in place of the file's seeds"
    )
    parser.add_argument(
        "--games",
        type=int,
        metavar="N",
        help="the number of games for each run at each level, in place of the file's",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a key of every method's config, such as steps=5000; may be repeated",
    )
    add_resume(parser, "runs and games", "METHOD")
    parser.add_argument(
        "--dry-run", action="store_true", help="check the file and list its runs, without training"
    )
    add_workers(parser)
    add_gpus(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, not as a table")
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def run(args: argparse.Namespace) -> None:
    from ink_agents.evaluation.document import without_games
    from ink_agents.evaluation.studies import benchmark, design, folder, runs
    from ink_agents.evaluation.studies.file import MAX_GAMES, MAX_RUNS
    from ink_agents.matches.workers import MAX_WORKERS
    from ink_agents.report import study_page as outputs
    from ink_agents.report import study_tables as tables
    from ink_agents.report.tables import aligned
    from ink_env import InkError
    from ink_env.checks.commands import command_line
    from ink_env.checks.numbers import whole_number
    from ink_env.storage.files import check_path

    check_path(args.out)
    whole_number(args.workers, "workers", 1, MAX_WORKERS)
    changes = {
        key: whole_number(getattr(args, key), f"--{key}", 1, most)
        for key, most in {"seeds": MAX_RUNS, "games": MAX_GAMES}.items()
        if getattr(args, key) is not None
    }
    overrides, out = settings_of(args.set, "steps=5000"), Path(args.out)
    study = design.load_study(args.study, changes, overrides, is_local=args.ray is None)
    again = runs.digests_of(study, args.again)
    if args.dry_run:
        folder.check_folder(out)
        planned = list(runs.runs_of(study, out).values())
        left = {each.label for each in runs.unfinished(planned)}
        left |= {each.label for each in planned if each.recipe.digest in again}
        rows = [
            [each.label, str(each.directory), "to train" if each.label in left else each.ending()]
            for each in planned
        ]
        return print(*aligned(rows), f"{len(left)} of {len(planned)} runs are still to train.", sep="\n")

    options = [
        *(f"--{key}={value}" for key, value in changes.items()),
        *(f"--set={each}" for each in args.set),
    ]
    command = command_line(["ink", "study", args.study, "--out", args.out, *options])
    where = args.workers, args.ray, args.gpus, args.quiet
    with folder.held(out, study) as lock:
        if not args.resume:
            runs.refuse_unvouched(study, runs.runs_of(study, out), args.again)
        runs.set_aside(runs.runs_of(study, out), again, out)
        all_runs = runs.runs_of(study, out)
        try:
            runs.train_all(list(all_runs.values()), *where)
            document = benchmark.benchmark_study(
                study, all_runs, out, command, args.resume, args.again, *where
            )
        except KeyboardInterrupt:
            print(
                "\nnote: run the same command with --resume, and without --again, to go on",
                file=sys.stderr,
                end="",
            )
            raise
        lock.check()
        outputs.write_outputs(document, out)
    print(json.dumps(without_games(document)) if args.json else tables.study_text(document), flush=True)
    if not args.quiet:
        print(f"\nThe report is {out / 'report.html'}.", file=sys.stderr)
    if failures := {each["agent"]: each["message"] for each in document["failures"]}:
        total = sum(len(method["runs"]) or 1 for method in document["study"]["methods"])
        raise InkError(
            benchmark.failures_text(failures, f"{len(failures)} of {total} failed, and are left out")
        )
    return None

"""`ink eval`."""

import argparse
import json
import os
import sys
from typing import Any

from ink_agents.cli.options import (
    add_env,
    add_gpus,
    add_resume,
    add_sets,
    add_workers,
    check_outputs,
    env_options_of,
    one_or_all,
)
from ink_agents.registry import AGENTS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agents",
        nargs="*",
        metavar="AGENT",
        help=f"the agents to benchmark: a built-in one ({', '.join(AGENTS)}), champion@EFFORT, "
        "zero@EFFORT, a run directory, a weights file, FILE.py, module:attribute, FILE.onnx, "
        "exec:COMMAND, or llm:MODEL",
    )
    parser.add_argument(
        "--level",
        action="append",
        metavar="L",
        help="a level to play, from the easiest: principiante, novel, experimentado, experto or "
        "maestro; may be repeated (default: all five, or the easiest with a language model)",
    )
    parser.add_argument(
        "--games",
        type=int,
        metavar="N",
        help="the number of games for each agent at each level (default: 2000, or 20 with a language model)",
    )
    parser.add_argument(
        "--seed",
        type=int,
        metavar="S",
        help="take the deals from the seeds S, S + 1 and so on (default: the test deals)",
    )
    parser.add_argument(
        "--deals",
        metavar="NAME",
        help="play this named set of deals, in place of --games and --seed: test-v2 (2000 games, the "
        "default), quick-v2 (200), large-v2 (20000), or one of their older -v1 forms",
    )
    parser.add_argument(
        "--group",
        action="append",
        nargs="+",
        default=[],
        metavar=("NAME", "RUN"),
        help="benchmark these runs, which differ only in their training seed, and also give one figure "
        "for them all under NAME; may be repeated",
    )
    parser.add_argument(
        "--store",
        metavar="FILE",
        help="keep finished games in this file, and reuse those that it already has",
    )
    add_resume(parser, "stored games")
    add_env(parser)
    add_sets(parser)
    add_workers(parser)
    add_gpus(parser)
    models = parser.add_argument_group(
        "language models", "By default, a language model plays 20 games at the easiest level."
    )
    models.add_argument(
        "--concurrency",
        type=int,
        metavar="N",
        help="the number of games that a model plays at once (default: 4 for llm:MODEL, and 1 for a "
        "function)",
    )
    models.add_argument(
        "--transcripts",
        metavar="DIR",
        help="keep the models' games in this folder, with every prompt and reply; a later command with "
        "--resume goes on from them",
    )
    review = parser.add_argument_group("luck and mistakes")
    review.add_argument(
        "--luck-adjusted", action="store_true", help="also give win rates with the luck of the draw taken out"
    )
    review.add_argument(
        "--mistakes",
        type=int,
        metavar="N",
        help="look for mistakes in the first N games of each agent at each level, at about two seconds a "
        "game (default: 0, or 20 for the --report of a language model)",
    )
    review.add_argument(
        "--judge",
        metavar="NAME",
        help="the agent that measures luck and mistakes: champion (the default), champion@EFFORT, or a "
        "run of value",
    )
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print the figures as JSON, not as a table")
    output.add_argument("--report", metavar="FILE.html", help="write a report as one HTML file")
    output.add_argument("--csv", metavar="FILE", help="write a CSV file, with a row for each agent and level")
    output.add_argument("--latex", metavar="FILE", help="write the table of win rates as LaTeX")
    output.add_argument(
        "--export",
        metavar="DIR",
        help="write results.json and results.tex into this folder, with a CSV file for each of results, "
        "paired, groups, paired_groups, by_card, by_palette, by_set, worst_losses and per_game",
    )


def run(args: argparse.Namespace) -> None:
    from ink_agents.evaluation.results import SMALL_GAMES
    from ink_agents.evaluation.review import Review
    from ink_agents.evaluation.win_rates import Benchmark
    from ink_agents.loading import code_of, holds_weights, is_built_in
    from ink_agents.matches.deals import choose_deals
    from ink_agents.report.exports import files_in
    from ink_env import InkError

    groups = {name: runs for name, *runs in args.group}
    if len(groups) < len(args.group):
        raise InkError("two groups have the same name")
    for name, runs in groups.items():
        if holds_weights(name) or code_of(name) or all(map(is_built_in, (name, *runs))):
            raise InkError(
                f"--group takes a name first, and {name} is an agent; write --group NAME {name} ..."
            )
    seeds = choose_deals(args.deals, args.seed, args.games)
    review = Review(args.luck_adjusted, args.mistakes or 0, args.judge)
    options, may_shrink = env_options_of(args), args.games is None and args.deals is None
    benchmark = Benchmark(
        args.agents,
        args.level,
        seeds,
        one_or_all(args.components),
        groups,
        args.env,
        review,
        options,
        may_shrink,
    )
    # The report quotes a model's worst mistakes.
    if args.report and benchmark.conversations and args.mistakes is None:
        benchmark.review = Review(args.luck_adjusted, SMALL_GAMES, args.judge)
    if args.export is not None:
        os.makedirs(args.export, exist_ok=True)
    inputs = benchmark.inputs()
    check_outputs(args.store, args.report, args.csv, args.latex, inputs=inputs)
    if args.export is not None:
        check_outputs(*files_in(args.export), inputs=(*inputs, args.store))
    try:
        benchmark.run(
            args.store,
            args.workers,
            args.ray,
            args.gpus,
            True,
            args.resume,
            (),
            args.concurrency,
            args.transcripts,
        )
    except (KeyboardInterrupt, InkError):
        document = benchmark.document()
        if document["results"]:
            _print(document, args.json)  # files are left as they were, since they may hold a whole run
            advice = (
                "run the same command with --resume to go on"
                if args.store or args.transcripts
                else "with --store FILE, a run can resume"
            )
            print(f"note: {advice}", file=sys.stderr)
        raise
    document = benchmark.document()
    try:
        _print(document, args.json)
    finally:
        if document["results"]:
            _write_files(document, args)
    if benchmark.failures:
        is_kept = (args.store or args.transcripts) and benchmark.failures.keys() & benchmark.conversations
        hints = ["Every reply so far is stored, so the same command with --resume goes on."] * bool(is_kept)
        raise InkError("\n\n".join([*benchmark.failures.values(), *hints]))


def _print(document: dict[str, Any], as_json: bool) -> None:
    from ink_agents.evaluation.document import without_games
    from ink_agents.report.terminal import benchmark_text

    if as_json:
        print(json.dumps(without_games(document)), flush=True)
    elif document["results"]:
        print(benchmark_text(document), flush=True)


def _write_files(document: dict[str, Any], args: argparse.Namespace) -> None:
    from ink_agents.report import exports
    from ink_env.storage.files import write_atomic

    if args.export:
        exports.export(document, args.export)
    if args.csv:
        write_atomic(args.csv, exports.to_csv(document))
    if args.latex:
        write_atomic(args.latex, exports.to_latex(document))
    if args.report:
        from ink_agents.report import write_report

        write_report(document, args.report)

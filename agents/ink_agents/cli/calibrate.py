"""`ink calibrate`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ink_agents.cli.options import add_workers, check_outputs

if TYPE_CHECKING:
    from ink_agents.evaluation.calibration.fitting import Gap
    from ink_agents.evaluation.calibration.games import Setting

# For one set, and for the many games that are covered without one.
FEWEST_GAMES, FEWEST_VARIED = 100, 400
GAMES, VARIED_GAMES = 500, 2000
MOST_GAMES = 100_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agent",
        metavar="AGENT",
        help="the network to calibrate: champion, a run of value, or its weights file",
    )
    parser.add_argument(
        "--components",
        metavar="FILE",
        help="fit the chances to this components file alone (default: the standard set, and generated "
        "sets like it)",
    )
    parser.add_argument(
        "--turns",
        type=int,
        action="append",
        default=[],
        metavar="T",
        help="fit the chances only to games of this many turns; may be repeated (default: the five levels)",
    )
    parser.add_argument(
        "--games",
        type=int,
        metavar="N",
        help=f"the number of the champion's games, which take about a second each (default: {GAMES} for "
        f"one set, or else {VARIED_GAMES})",
    )
    parser.add_argument(
        "--out",
        metavar="FILE.safetensors",
        help="copy the weights to this file, and store the calibration beside the copy; a built-in "
        "agent needs this",
    )
    add_workers(parser)


def run(args: argparse.Namespace) -> None:
    from functools import partial

    from ink_agents.algorithms.value.champion import ADVICE_EFFORT
    from ink_agents.algorithms.value.network import calibration
    from ink_agents.algorithms.value.network.traits import scope_of
    from ink_agents.analysis.judge import Judge
    from ink_agents.evaluation.calibration.fitting import TOLERANCE, check_link, fit_link
    from ink_agents.evaluation.calibration.games import samples_of
    from ink_agents.loading import TRAINED
    from ink_agents.matches.chunks import progress_bar
    from ink_agents.matches.workers import worker_pool
    from ink_agents.weights import weights_file
    from ink_env import InkError
    from ink_env.checks.messages import show
    from ink_env.storage.files import write_atomic
    from ink_env.storage.locks import lock_beside, locked

    judge, settings = Judge(args.agent, ADVICE_EFFORT), _settings(args)
    source = weights_file(judge.entrant.weights or args.agent)
    if args.out is None and source.parent == TRAINED:
        raise InkError("a built-in agent stays as it is; name a copy to make, as in --out mine.safetensors")
    weights, target = source.read_bytes(), Path(args.out or source)
    if target.suffix != source.suffix:
        raise InkError(f"--out names a weights file, such as mine.safetensors, not {show(args.out)}")
    check_outputs(calibration.calibration_file(target), inputs=[args.components])

    def earlier_fits() -> tuple[calibration.Fit, ...]:
        if target.exists() and target.read_bytes() != weights:
            raise InkError(f"{target}: this file holds other weights; name a new one")
        return calibration.read_calibration(target if target.exists() else source, judge.agent.network).fits

    earlier_fits()  # What is wrong with the files is said before the games are played.

    samples = samples_of(judge, settings[0])  # compiles here, and not in every worker
    with worker_pool(args.workers, args.ray) as pool, progress_bar(len(settings) - 1) as bar:
        for more in pool.map(partial(samples_of, judge), settings[1:]):
            samples += more
            bar.update()

    links, scope = dict[str, tuple[float, ...]](), scope_of(setting.traits for setting in settings)
    print("Wins less the stated chance, in points with 95% intervals, by links fitted to the other games.")
    for link in calibration.LINKS:
        own = [sample for sample in samples if sample.link == link]
        gaps = check_link(own, links.get("value"))
        _print_gaps(f"{link}, {len(own):,} games", gaps)
        if any(gaps["all"]) and not any(gap and gap.is_too_wide for row in gaps.values() for gap in row):
            links[link] = fit_link(own, links.get("value"))
    print()
    if failed := [link for link in calibration.LINKS if link not in links]:
        print(f"Not stored, as unchecked or out by over {100 * TOLERANCE:.0f} points: {', '.join(failed)}.")
    if not links:
        raise InkError("no link passed its check, so nothing was written")
    # Another command may have stored its own fit meanwhile, so the file is read again under a lock.
    with locked(lock_beside(calibration.calibration_file(target)), f"{target}: its links are being written"):
        kept = [fit for fit in earlier_fits() if fit.scope != scope or fit.links.keys() - links.keys()]
        if not target.exists():
            write_atomic(target, weights)
        fitted = calibration.Calibration((calibration.Fit(scope, links), *kept))
        print(f"wrote {calibration.write_calibration(target, judge.agent.network, fitted)}")


def _settings(args: argparse.Namespace) -> "list[Setting]":
    from ink_agents.evaluation.calibration.games import settings_of_set, varied_settings
    from ink_env import load_components
    from ink_env.checks.numbers import whole_number
    from ink_env.pieces import MAX_SOLO_TURNS

    is_varied = args.components is None and not args.turns
    fewest, usual = (FEWEST_VARIED, VARIED_GAMES) if is_varied else (FEWEST_GAMES, GAMES)
    count = whole_number(usual if args.games is None else args.games, "--games", fewest, MOST_GAMES)
    if is_varied:
        return varied_settings(count)
    turns = [whole_number(each, "turns", 1, MAX_SOLO_TURNS) for each in args.turns]
    # A scope is a range, so the lengths between those given are checked too.
    lengths = range(min(turns), max(turns) + 1) if turns else ()
    return settings_of_set(load_components(args.components), lengths, count)


def _print_gaps(title: str, gaps: "dict[str, list[Gap | None]]") -> None:
    from ink_agents.evaluation.calibration.fitting import BANDS
    from ink_agents.report.tables import aligned

    heads = [title, *(f"{100 * band // BANDS}-{100 * (band + 1) // BANDS}%" for band in range(BANDS))]
    rows = [
        [group, *(f"{100 * gap.size:+.1f}±{100 * gap.reach:.1f}" if gap else "-" for gap in row)]
        for group, row in gaps.items()
    ]
    print("", *aligned([heads, *rows]), sep="\n")

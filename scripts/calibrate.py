"""Fit the links from a value network to true chances of winning, or check them on other games.

    python scripts/calibrate.py fit RUN --value greedy.jsonl --champion searched.jsonl
    python scripts/calibrate.py check RUN --value other-greedy.jsonl --champion other-searched.jsonl

The files are rollouts of RUN and of RUN@6000, and those for `fit` must be on validation deals. `fit` stores
the links beside the weights. Give `value` as RUN for the built-in network. docs/value.md has the recipe.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from ink_agents.analysis.judge import Judge, replay_solo
from ink_agents.analysis.luck import LuckMeter, has_revealed
from ink_agents.datasets.recorded import Recorded, read_games
from ink_agents.loading import weights_of
from ink_agents.players.champion import DEFAULT_EFFORT, ChampionAgent
from ink_agents.players.search.lookahead import SEARCHING
from ink_agents.players.value_net.calibration import IDENTITY, Calibration, terms_of, write_calibration
from ink_agents.players.value_net.estimates import Estimates, Floats, of_actions, of_positions, sigmoid
from ink_agents.players.value_net.evaluator import CERTAIN
from ink_agents.weights import weights_file
from ink_env import Batch, InkError
from ink_env.seeds import TRAINING_START, VALIDATION_START, derive

APPRAISED = 3  # one reveal in so many, since an appraisal is slow
RIDGE = 2.0  # pulls a link towards the identity where there are few games


@dataclass(frozen=True)
class Sample:
    """Estimates from one game, and for each an unbiased measure of the true chance."""

    link: str
    subject: str
    estimates: Estimates
    targets: Floats


def samples_of(agent: ChampionAgent, link: str, recorded: Recorded) -> Iterator[Sample]:
    end = recorded.end()
    if not end.over:
        raise InkError(f"{recorded.place}: the game is unfinished")
    positions, actions = replay_solo(recorded)
    before, after = Batch.from_games(positions[:-1]), Batch.from_games(positions[1:])
    targets = np.full(len(actions), float(bool(end.winners)))
    if link == "champion":
        # The champion's games are few, so the luck of all later reveals is taken out of each target.
        rows = np.flatnonzero(has_revealed(before, after))
        keys, luck = derive(recorded.seed or 0, rows), np.zeros(len(actions))
        meter = LuckMeter(agent.network, SEARCHING, partial(Calibration({}).chances, link))
        luck[rows] = meter.of_reveals(before.copy(rows), actions[rows], after.copy(rows), keys)
        targets -= luck[::-1].cumsum()[::-1]
        rows = rows[(recorded.seed or 0) % APPRAISED :: APPRAISED]
        starts = before.copy(rows)
        appraised = agent.appraise(starts, agent.moves_alone(starts, actions[rows]), derive(keys[0], rows))
        yield Sample("appraisal", "lines", appraised, targets[rows])
    yield Sample(link, "positions", of_positions(before, agent.network), targets)
    yield Sample(link, "afterstates", of_actions(before, actions, agent.network), targets)


def gather(
    agent: ChampionAgent, files: dict[str, list[str]], fitting: bool
) -> dict[tuple[str, str], list[Sample]]:
    """A sample from each game, by link and subject."""
    samples: dict[tuple[str, str], list[Sample]] = {}
    for link, paths in files.items():
        for recorded in chain.from_iterable(map(read_games, paths)):
            if fitting and not VALIDATION_START <= (recorded.seed or 0) < TRAINING_START:
                raise InkError(f"{recorded.place}: fit on validation deals, from --seed {VALIDATION_START}")
            for sample in samples_of(agent, link, recorded):
                samples.setdefault((sample.link, sample.subject), []).append(sample)
    return samples


def fit(samples: Sequence[Sample]) -> tuple[float, ...]:
    """Logistic regression by Newton's method, with its steps kept short."""
    terms = np.concatenate([terms_of(sample.estimates) for sample in samples])
    targets = np.concatenate([sample.targets for sample in samples])
    undecided = np.abs(terms[:, 0]) < CERTAIN
    terms, targets, coefficients = terms[undecided], targets[undecided], np.array(IDENTITY)
    for _ in range(50):
        chances = sigmoid(terms @ coefficients)
        gradient = terms.T @ (targets - chances) - RIDGE * (coefficients - IDENTITY)
        curvature = (terms.T * chances * (1 - chances)) @ terms + RIDGE * np.eye(len(IDENTITY))
        step = np.linalg.solve(curvature, gradient)
        coefficients += step / max(1.0, np.abs(step).max())
    return tuple(coefficients.round(4).tolist())


def gaps(calibration: Calibration, samples: Sequence[Sample]) -> Iterator[str]:
    """For each tenth, the wins less the chances stated, in points. Errors count each game once."""
    sums, counts = np.zeros((2, len(samples), 10))
    for game, sample in enumerate(samples):
        chances = calibration.chances(sample.link, sample.estimates)
        tenths = np.minimum(10 * chances, 9).astype(int)
        sums[game] = np.bincount(tenths, sample.targets - chances, 10)
        counts[game] = np.bincount(tenths, minlength=10)
    for total, count in zip(sums.T, counts.T, strict=True):
        if np.count_nonzero(count) < 2:
            yield "-"
        else:
            gap = total.sum() / count.sum()
            yield f"{100 * gap:+.1f}±{196 * np.linalg.norm(total - gap * count) / count.sum():.1f}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=["fit", "check"])
    parser.add_argument("run", metavar="RUN", help="a value run, a weights file, or `value`")
    for name in ("value", "champion"):
        parser.add_argument(
            f"--{name}", nargs="+", default=[], metavar="FILE", help=f"games played as {name}"
        )
    args = parser.parse_args()
    if not args.value and not args.champion:
        parser.error("give games with --value, --champion or both")
    try:
        agent = Judge(args.run, DEFAULT_EFFORT).agent
        calibration = agent.calibration
        samples = gather(agent, {"value": args.value, "champion": args.champion}, args.task == "fit")
        if args.task == "fit":
            # One link serves positions and afterstates, so it is fitted to both.
            pooled: dict[str, list[Sample]] = {}
            for (link, _), games in samples.items():
                pooled.setdefault(link, []).extend(games)
            links = {link: fit(games) for link, games in pooled.items()}
            calibration = Calibration({**calibration.links, **links})
            weights = weights_file(weights_of(args.run) or args.run)
            print(f"wrote {write_calibration(weights, agent.network, calibration)}")
    except InkError as error:
        parser.exit(2, f"calibrate.py: error: {error}\n")
    except KeyboardInterrupt:
        return 130
    print("Wins less the stated chance, in points with 95% intervals, in each tenth from the lowest:")
    for (link, subject), games in samples.items():
        print(f"{link}, {subject}, {len(games):,} games:", *gaps(calibration, games))
    return 0


if __name__ == "__main__":
    sys.exit(main())

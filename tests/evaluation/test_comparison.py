"""Comparing methods. In the simulations a game is won by a logistic law, which no interval assumes."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from ink_agents import evaluate
from ink_agents.evaluation import comparison
from ink_agents.evaluation.methods import verdict
from ink_agents.evaluation.statistics import paired_difference
from ink_agents.report import latex, write_report

TRIALS = 600


def table(random, deals, runs, log_odds, spread):
    return random.random((runs, len(deals))) < special.expit(
        random.normal(log_odds, spread, (runs, 1)) + deals
    )


def true_rate(_, log_odds, spread):
    points, weights = np.polynomial.hermite_e.hermegauss(60)
    return np.average(special.expit(log_odds + np.hypot(spread, 1) * points), weights=weights)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param((3, 0, 0.3), (3, 0, 0.3), id="three seeds"),
        pytest.param((3, 0, 0), (3, 0.3, 0), id="only the deals vary"),
        pytest.param((3, 0, 0.6), (3, 0.3, 0.05), id="unequal spreads"),
        pytest.param((3, 0, 0.5), (8, 0.3, 0.1), id="unequal spreads and runs"),
        pytest.param((3, 0, 0.3), (1, 0, 0), id="a fixed agent"),
        pytest.param((3, -3, 1.5), (3, -6, 0.1), id="near 0"),
        pytest.param((3, 4, 1), (3, 4, 0.1), id="near 1"),
        pytest.param((10, 0, 0.3), (10, 0, 0.3), id="ten seeds"),
    ],
)
def test_the_interval_of_two_methods_covers_their_difference(first, second):
    random, truth = np.random.default_rng(0), true_rate(*first) - true_rate(*second)
    intervals = [
        comparison.rate_difference(table(random, deals, *first), table(random, deals, *second))
        for deals in random.normal(size=(TRIALS, 400))
    ]
    assert 0.935 < np.mean([low <= truth <= high for low, high in intervals]) < 0.997


@pytest.mark.parametrize("matched", [False, True])
def test_the_interval_of_the_bottles_covers_their_difference(matched):
    random, hits = np.random.default_rng(0), []
    for deals in random.normal(0, 3, (TRIALS, 200)):
        luck = random.normal(0, 1, (3, 1))
        first = deals + luck + random.normal(0.5, 2, (3, 200))
        second = deals + luck * matched + random.normal(0, 0.2, (3, 1)) + random.normal(0, 2, (3, 200))
        low, high = comparison.mean_difference(first, second, matched)
        hits.append(low <= 0.5 <= high)
    assert 0.935 < np.mean(hits) < 0.997


def test_luck_that_both_sides_share_drops_out():
    random = np.random.default_rng(0)
    first = np.tile(random.random(500) < 0.5, (3, 1))
    second = first & (np.arange(500) % 10 > 0)
    assert comparison.rate_difference(first, second)[0] > 0
    assert comparison.rate_difference(first, second[:, random.permutation(500)])[0] < 0

    runs = table(random, np.zeros(500), 3, 0, 1)
    worse = runs & (np.arange(500) % 5 > 0)
    assert comparison.rate_difference(runs, worse)[0] < 0 < comparison.rate_difference(runs, worse, True)[0]


def test_two_fixed_agents_get_the_interval_of_a_pair():
    assert comparison.rate_difference([[1, 1, 0, 1]], [[0, 1, 1, 0]]) == paired_difference(2, 1, 4)


def test_the_seeds_that_are_advised_show_the_difference_four_times_in_five():
    random = np.random.default_rng(0)

    def runs(count, mean):
        return np.repeat(random.normal(mean, 0.03, (count, 1)), 2000, axis=1)

    seen = np.repeat([[0.47], [0.5], [0.53]], 2000, axis=1)
    needed = comparison.seeds_needed(seen + 0.03, seen)
    shown = [comparison.mean_difference(runs(needed, 0.53), runs(needed, 0.5))[0] > 0 for _ in range(300)]
    assert 0.73 < np.mean(shown) < 0.87
    assert comparison.seeds_needed(seen + 1e-4, seen) is None


@pytest.mark.parametrize("runs", [3, 10])
def test_the_probability_of_improvement_is_mann_and_whitneys_and_its_interval_covers(runs):
    random, truth = np.random.default_rng(0), stats.norm.cdf(1 / 2**0.5)
    samples = random.normal([[1], [0]], 1, (TRIALS, 2, runs))
    found = [comparison.improvement(*sample) for sample in samples]
    assert found[0][0] == pytest.approx(stats.mannwhitneyu(*samples[0]).statistic / runs**2)
    assert np.mean([low <= truth <= high for _, (low, high) in found]) > 0.935
    assert comparison.improvement([0.1, 0.2], [0.2, 0.2])[0] == 0.25


def test_the_interquartile_mean_is_the_trimmed_mean_and_its_interval_covers():
    random, found = np.random.default_rng(0), []
    for _ in range(300):
        odds = random.normal(0, 0.3, (3, 1, 1)) + np.arange(-2, 3)[:, None] + random.normal(size=200)
        won = random.random((3, 5, 200)) < special.expit(odds)
        found.append(comparison.interquartile_mean(won))
    assert found[-1][0] == pytest.approx(stats.trim_mean(won.mean(axis=2).ravel(), 0.25))
    truth = np.mean([mean for mean, _ in found])
    assert 0.935 < np.mean([low <= truth <= high for _, (low, high) in found]) < 0.997


def test_eval_compares_groups_with_each_other_and_with_the_other_agents(ink, mine):
    mine("""
        import ink_agents
        strong, stronger = (ink_agents.load("heuristic", seed) for seed in (1, 2))
        weak, weaker = (ink_agents.load("random", seed) for seed in (1, 2))
    """)
    line = "eval greedy random --level principiante --level novel --games 40 --export all --report r.html"
    ran = ink(f"{line} --group <good> mine:strong mine:stronger --group bad mine:weak mine:weaker")
    document = json.loads(Path("all/results.json").read_text())

    pairs = [pair for pair in document["paired_groups"] if pair["level"] == "principiante"]
    names = [
        ("<good>", "bad"),
        ("<good>", "greedy"),
        ("<good>", "random"),
        ("bad", "greedy"),
        ("bad", "random"),
    ]
    assert [(pair["first"], pair["second"]) for pair in pairs] == names
    good, bad = (group for group in document["groups"] if group["level"] == "principiante")
    assert pairs[0]["difference"] == pytest.approx(good["win_rate"] - bad["win_rate"])
    assert pairs[0]["bottles_difference"] == pytest.approx(
        good["mean_bottles_left"] - bad["mean_bottles_left"]
    )
    assert pairs[0]["interval"][0] > 0 and pairs[0]["probability_of_improvement"] == 1
    assert "<good> wins more often." in ran.out and "within the noise" in ran.out
    assert "Interquartile mean" in ran.out and "&lt;good&gt; wins more often." in Path("r.html").read_text()
    assert len(Path("all/paired_groups.csv").read_text().splitlines()) == 1 + 10


def test_a_document_from_before_groups_were_compared_still_makes_a_report():
    document = evaluate("random", level="novel", games=2)
    assert document.pop("paired_groups") == document.pop("interquartile_means") == []
    write_report(document, "old.html")
    assert "Win rate by level" in Path("old.html").read_text()


def test_the_verdict_says_what_would_settle_a_difference():
    pair = {"first": "a", "second": "b", "covers_seeds": True, "within_noise": True, "difference": 0.02}
    pair |= {"seeds_needed": 12, "bottles_interval": [0.1, 0.9], "interval": [-0.1, 0.1], "runs": [3, 3]}
    assert "stayed as measured, about 12 seeds" in verdict(pair) and "b leaves fewer bottles" in verdict(pair)
    assert "more games" in verdict(pair | {"seeds_needed": None})
    assert "seeds" not in verdict(pair | {"seeds_needed": None, "runs": [1, 1]})  # two fixed agents
    alone = verdict(pair | {"covers_seeds": False, "interval": [0.5, 0.7], "difference": 0.62})
    assert "a wins more often" in alone and "One run says nothing" in alone and "noise" not in alone


def test_seeds_are_advised_wherever_more_of_the_same_would_show_the_difference():
    random, settled = np.random.default_rng(0), 0
    for deals in random.normal(size=(100, 400)):
        first, second = table(random, deals, 2, 0.25, 0.1), table(random, deals, 1, 0, 0)
        if comparison.rate_difference(first, second)[0] > 0:
            continue
        if comparison.rate_difference(np.tile(first, (3, 1)), second)[0] > 0:
            settled += 1
            assert comparison.seeds_needed(first, second) is not None
    assert settled > 10


def test_any_name_becomes_plain_latex():
    assert latex.escaped("λ=0.9--a_b") == r"\ensuremath{\lambda}=0.9-{}-a\_b"
    assert latex.escaped("é Ω 中") == r"\'{e} \ensuremath{\Omega} (U+4E2D)"
    assert latex.escaped("".join(map(chr, range(0x3000)))).isascii()

"""Win rates with the luck taken out."""

import json
from pathlib import Path

import numpy as np
import pytest

import ink_agents
from ink_agents.analysis import luck
from ink_agents.evaluation.adjustment import adjusted_difference, adjusted_rate, adjusted_results
from ink_agents.loading import weights_of
from ink_agents.weights import load_weights, save_weights
from tests.report.test_report import Page


def simulated(random, games, rate, judge_noise=0.0):
    """Games whose chance moves from `rate` to a Beta variable, which a judge sees through noise."""
    chances = random.beta(0.5 * rate, 0.5 * (1 - rate), games)
    seen = (chances - rate)[:, None] + judge_noise * random.normal(size=(games, 3))
    return random.random(games) < chances, seen


@pytest.mark.parametrize("judge_noise", [0, 2])
@pytest.mark.parametrize(("games", "rate"), [(30, 0.35), (300, 0.64), (200, 0.97)])
def test_the_rate_is_unbiased_and_its_interval_holds(games, rate, judge_noise):
    random, rates, covered = np.random.default_rng(1), [], 0
    for _ in range(1000):
        won, seen = simulated(random, games, rate, judge_noise)
        adjusted = adjusted_results(won, seen)
        low, high = adjusted_rate(won, adjusted)["interval"]
        rates.append(adjusted.mean())
        covered += low <= rate <= high
    assert abs(np.mean(rates) - rate) < 3.5 * np.std(rates) / np.sqrt(1000)
    assert 930 <= covered <= 990
    gain = rate * (1 - rate) / games / np.var(rates)
    assert gain > 0.8 if judge_noise else gain > 2


def test_the_interval_of_a_difference_holds():
    random, covered = np.random.default_rng(2), 0
    for _ in range(1000):
        first, second = (adjusted_results(*simulated(random, 100, rate)) for rate in (0.6, 0.35))
        low, high = adjusted_difference(first, second)["interval"]
        covered += low <= 0.25 <= high
    assert 930 <= covered <= 985


def test_no_game_has_a_say_in_its_own_correction():
    won, seen = simulated(np.random.default_rng(3), 20, 0.5, 0.1)
    other = won.copy()
    other[0] = not won[0]
    assert (adjusted_results(won, seen) - won)[0] == pytest.approx((adjusted_results(other, seen) - other)[0])


@pytest.mark.slow
@pytest.mark.parametrize("judge", ["value", "bad.safetensors"])
def test_luck_has_mean_zero_whatever_the_judge_believes(judge, monkeypatch):
    monkeypatch.setattr(luck, "REDRAWS", 2)
    weights = load_weights(weights_of("value"))
    backwards = {name: -weights.tensors[name] for name in ("outputs", "output_bias")}
    save_weights("bad.safetensors", weights.tensors | backwards, "value", settings=weights.settings)
    options = {"level": "maestro", "games": 150, "luck_adjusted": True, "judge": judge}
    ink_agents.evaluate("heuristic", store="games.store", **options)
    measures = np.array(json.loads(Path("games.store").read_text().splitlines()[1])["luck"])
    assert measures.shape == (150, 3) and measures.std(axis=0).min() > 0.01
    assert (np.abs(measures.mean(axis=0)) < 3.5 * measures.std(axis=0) / np.sqrt(150)).all()


@pytest.mark.slow
def test_the_plain_figures_stay_and_gain_adjusted_ones(ink):
    command = "eval champion@1 heuristic --level maestro --games 24 --json"
    plain = ink(f"{command} --store games.store").json
    ran = ink(f"{command} --store games.store --luck-adjusted --report page.html --csv rates.csv")
    for key in ("results", "paired"):
        for before, after in zip(plain[key], ran.json[key], strict=True):
            assert before | {"seconds_per_game": 0} == {
                name: after[name] for name in after if name != "adjusted"
            } | {"seconds_per_game": 0}
    adjusted, (low, high) = ran.json["results"][0]["adjusted"], plain["results"][0]["interval"]
    assert adjusted["interval"][0] < adjusted["win_rate"] < adjusted["interval"][1]
    assert adjusted["interval"][1] - adjusted["interval"][0] < high - low
    assert ran.json["paired"][0]["adjusted"]["difference"] > 0
    assert "--luck-adjusted" in ran.json["command"]
    assert str(adjusted["win_rate"]) in Path("rates.csv").read_text()
    assert f"{adjusted['win_rate']:.1%}" in "".join(Page(Path("page.html")).texts)

    resumed = ink(f"{command.removesuffix(' --json')} --store games.store --luck-adjusted")
    assert "24 games of champion@1 come from" in resumed.err
    assert f"{adjusted['win_rate']:.1%}" in resumed.out.partition("luck taken out")[2]


@pytest.mark.slow
def test_a_benchmark_breaks_down_the_mistakes_of_the_games_that_it_played(ink):
    options = "--env InkMini-v0 --level maestro"
    command = f"eval greedy {options} --games 12 --luck-adjusted --mistakes 2 --judge champion@100"
    (result,) = ink(f"{command} --json --report page.html").json["results"]
    ink(f"rollout greedy --seed 500000000000000 {options} --games 2 --out games.jsonl")
    (alone,) = ink_agents.analyse("games.jsonl", effort=100)["agents"]
    assert alone.pop("task").items() <= result["mistakes"].pop("task").items()
    assert result["mistakes"] == alone
    assert 0 <= result["adjusted"]["win_rate"] <= 1
    assert "Mistakes by kind of decision" in "".join(Page(Path("page.html")).texts)
    assert "Drafting" in ink(command).out


def test_a_judge_needs_something_to_judge(ink):
    assert "--luck-adjusted or --mistakes" in ink("eval random --judge value", status=2).err

import numpy as np
import pytest

from ink_agents.evaluation.statistics import across_runs, paired_difference, share_interval, wilson


def covered(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def test_wilson_gives_the_known_bounds():
    assert wilson(124, 2000) == pytest.approx((0.052, 0.073), abs=5e-4)
    assert wilson(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)
    assert wilson(10, 10) == pytest.approx((0.7225, 1), abs=1e-4)


@pytest.mark.parametrize(("only_first", "only_second"), [(0.2, 0.1), (0.05, 0.05)])
def test_the_paired_interval_covers_the_difference_95_times_in_100(only_first, only_second):
    draws = np.random.default_rng(0).multinomial(300, [only_first, only_second, 0], 4000)
    intervals = [paired_difference(first, second, 300) for first, second, _ in draws]
    assert 0.935 < covered(intervals, only_first - only_second) < 0.97


def test_the_share_interval_covers_the_mean_95_times_in_100():
    draws = np.random.default_rng(0).choice([0, 0.5, 1], (3000, 100), p=[0.1, 0.4, 0.5])
    assert 0.935 < covered(map(share_interval, draws), 0.7) < 0.97


def test_a_few_equal_shares_do_not_give_certainty():
    assert share_interval([1] * 5)[0] < 0.7


@pytest.mark.parametrize("runs", [3, 8])
def test_the_interval_across_runs_covers_the_luck_of_training(runs):
    random = np.random.default_rng(0)
    rates = random.normal(0.5, 0.08, (1500, runs, 1))
    won = random.random((1500, runs, 400)) < rates
    assert 0.935 < covered(map(across_runs, won), 0.5) < 0.995


@pytest.mark.parametrize(
    ("runs", "log_odds", "spread"),
    [(3, -2.65, 0.7), (3, -2.7, 1.5), (3, 2.7, 1.5), (5, -5, 1), (2, -2.7, 1.5)],
)
def test_the_interval_across_runs_holds_near_0_and_1(runs, log_odds, spread):
    """The first two have means of 8% and 12%. The runs are not drawn from the interval's own model."""
    random = np.random.default_rng(0)
    rates = 1 / (1 + np.exp(-random.normal(log_odds, spread, 200_000)))
    tables = (random.random((runs, 2000)) < some[:, None] for some in rates.reshape(-1, 10)[:1000, :runs])
    assert 0.935 < covered(map(across_runs, tables), rates.mean()) < 0.995


@pytest.mark.parametrize("result", [0, 1])
def test_runs_that_all_end_alike_get_a_narrow_interval_that_holds_their_rate(result):
    low, high = across_runs(np.full((3, 2000), result))
    assert low <= result <= high and 0 < high - low < 0.003

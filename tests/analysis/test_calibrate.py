"""`ink calibrate`."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

import ink_agents
from ink_agents.algorithms.value.network.calibration import TERMS
from ink_agents.algorithms.value.network.estimates import sigmoid
from ink_agents.cli.main import main
from ink_agents.evaluation.calibration import fitting, games
from ink_agents.evaluation.calibration.games import Sample
from ink_env import Game, load_components
from ink_env.components import STANDARD_FILE


def games_won_with(shift, group="some", count=2000):
    rng, terms = np.random.default_rng(0), np.zeros((count, 1, TERMS))
    terms[..., 0], terms[..., 2] = rng.normal(0, 2, (count, 1)), 1
    won = rng.random((count, 1)) < sigmoid(terms[..., 0] + shift)
    return [Sample("value", group, game % 2, terms[game], 1.0 * won[game]) for game in range(count)]


def test_a_link_learns_the_true_chances():
    samples = games_won_with(1.0)
    assert fitting.fit_link(samples)[:3] == pytest.approx((1, 0, 1), abs=0.15)
    assert not any(gap.is_too_wide for gap in fitting.check_link(samples)["all"])


def test_the_check_finds_a_group_that_the_link_does_not_suit():
    gaps = fitting.check_link(games_won_with(1.0, "easy") + games_won_with(-1.0, "hard"))
    assert gaps["easy"][2].size > 0.1 and gaps["hard"][2].is_too_wide
    assert not gaps["all"][2].is_too_wide


@pytest.mark.slow
def test_a_set_without_chances_gets_them_and_the_standard_set_keeps_its_own(capsys):
    Path("box.toml").write_text(STANDARD_FILE.read_text().replace("bottles = 12", "bottles = 2"))
    game = Game(seed=1, turns=2, components="box.toml")
    assert ink_agents.load("champion@1").advise(game)[0].chance is None
    line = "calibrate champion --components box.toml --turns 2 --games 100 --out box.safetensors"
    assert main(line.split()) == 0
    assert "value, 300 games" in capsys.readouterr().out
    mine, built_in = ink_agents.load("box.safetensors@1"), ink_agents.load("champion@1")
    assert 0 < mine.advise(game)[0].chance <= 1
    assert mine.advise(Game(seed=1)) == built_in.advise(Game(seed=1))
    other = dataclasses.replace(load_components("box.toml"), wild_bottles=1)
    assert mine.advise(Game(seed=1, turns=2, components=other))[0].chance is None


def test_two_commands_on_one_file_keep_both_fits(monkeypatch):
    line, others = "calibrate champion --games 100 --out both.safetensors --turns", ["3"]

    def samples_of(*_):
        if others:  # The other command runs from start to end while this one plays.
            assert main([*line.split(), others.pop()]) == 0
        return games_won_with(0.0, count=10)

    monkeypatch.setattr(games, "samples_of", samples_of)
    monkeypatch.setattr(fitting, "check_link", lambda *_: {"all": [fitting.Gap(0, 0.01)] * fitting.BANDS})
    assert main([*line.split(), "2"]) == 0
    fits = json.loads(Path("both.calibration.json").read_text())["fits"]
    assert [fit["scope"]["turns"] for fit in fits] == [[2, 2], [3, 3], [1, 14]]  # and the champion's own


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("champion", "--out mine.safetensors"),
        ("heuristic", "cannot judge"),
        ("champion --out mine.json", "names a weights file"),
        ("champion --out taken.safetensors", "holds other weights"),
        ("champion --out mine.safetensors --games 10", "--games"),
        ("champion --out mine.safetensors --turns 99", "turns"),
    ],
)
def test_what_cannot_be_calibrated_is_refused_before_any_game(capsys, line, message):
    Path("taken.safetensors").write_text("mine")
    assert main(["calibrate", *line.split()]) == 2
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]

"""Benchmarks on several sets of components, and the frozen families."""

import csv
import hashlib
from pathlib import Path

import pytest

import ink_agents
from ink_agents.training import load_config
from ink_env import Episodes, Game, InkError, Task, load_components
from ink_env.tile_sets import FAMILIES
from tests.helpers import words_of


def test_the_families_never_change_and_share_no_set():
    prints = {name: [each.fingerprint for each in Task(components=name).sets] for name in FAMILIES}
    digests = {
        name: hashlib.sha256(" ".join(each).encode()).hexdigest()[:12] for name, each in prints.items()
    }
    assert digests == {
        "train-tiles-v1": "f2fc045ec3bf",
        "validation-tiles-v1": "a1fc8e6d366d",
        "test-tiles-v1": "70f589d1e266",
    }
    assert len({load_components().fingerprint}.union(*prints.values())) == 1 + 32 + 4 + 10


def test_each_set_has_the_figures_of_its_own_games(ink, small_box):
    line = (
        "eval heuristic --level maestro --games 40 --json --export out --report r.html --components standard"
    )
    document = ink(line, "--components", small_box).json
    (result,) = document["results"]
    games = list(csv.DictReader(Path("out/per_game.csv").read_text().splitlines()))
    task = Task(components=["standard", small_box])
    episodes = Episodes(task, 40)
    episodes.reset([int(game["seed"]) for game in games])
    for part, name in zip(result["by_set"], ["standard", "small"], strict=True):
        rows = [row for row in range(40) if episodes.batch.components_of(row).name == name]
        alone = ink_agents.evaluate(
            "heuristic", level="maestro", games=40, components=task.sets[name == "small"]
        )
        won = alone["results"][0]["per_game"]["won"]
        assert (part["name"], part["games"], part["wins"]) == (name, len(rows), sum(won[row] for row in rows))
    assert sum(part["wins"] for part in result["by_set"]) == result["wins"] > 0
    assert "heuristic on small" in Path("r.html").read_text(encoding="utf-8")
    assert len(Path("out/by_set.csv").read_text().splitlines()) == 3
    assert document["command"].count("--components") == 2


def test_a_family_is_named_once_and_its_command_repeats_it(ink):
    line = "eval heuristic --level novel --games 60 --components test-tiles-v1"
    shown, document = ink(line).out, ink(line, "--json").json
    assert "with the components 'test-tiles-v1'" in " ".join(shown.split())
    assert all(f"heuristic on test-tiles-v1.{place} " in shown for place in range(1, 11))
    again = ink("", *words_of(document["command"])[1:], "--json").json
    assert again["results"][0]["by_set"] == document["results"][0]["by_set"]


def test_a_config_names_families_from_any_folder():
    Path("folder").mkdir()
    Path("folder/c.toml").write_text('algorithm = "ppo"\nsteps = 1\ncomponents = "train-tiles-v1"')
    assert len(Task(components=load_config("folder/c.toml").components).sets) == 32


@pytest.mark.parametrize("several", ["test-tiles-v1", ["standard", "standard"]])
def test_one_game_takes_one_set(several):
    with pytest.raises(InkError, match="several sets"):
        Game(components=several)

import json
import shutil
from pathlib import Path

import pytest

import ink_agents
from ink_agents.evaluation.store import opened
from ink_agents.loading import weights_of
from ink_agents.weights import load_weights, save_weights
from tests.helpers import SAMPLES

SAMPLE = SAMPLES / "eval-store-1.jsonl"


def stored_games():
    lines = map(json.loads, Path("store").read_text().splitlines())
    return [(line["agent"], line["level"], seed) for line in lines for seed in line.get("seeds", [])]


def games_of(document):
    return [result["per_game"] for result in document["results"]]


def test_more_games_levels_and_agents_play_only_what_is_new():
    ink_agents.evaluate("heuristic", level="novel", games=6, seed=3, store="store")
    wider = {"agents": ["heuristic", "random"], "level": ["novel", "maestro"], "games": 12, "seed": 0}
    assert games_of(ink_agents.evaluate(**wider, store="store")) == games_of(ink_agents.evaluate(**wider))
    assert len(stored_games()) == len(set(stored_games())) == 2 * 2 * 12
    fewer = ink_agents.evaluate("heuristic", level="novel", games=2, seed=7, store="store")
    assert games_of(fewer)[0]["seed"] == [7, 8]
    assert len(stored_games()) == 48


def test_an_interrupted_evaluation_shows_what_it_has_and_resumes(ink, mine):
    mine("""
        import os
        def agent(game):
            if game.level == "maestro" and os.path.exists("stop"):
                raise KeyboardInterrupt
            return "pass"
    """)
    Path("stop").touch()
    line = "eval mine:agent --games 3 --store store --resume --json"
    assert len(ink(line, status=130).json["results"]) == 4
    Path("stop").unlink()
    resumed = ink(line)
    assert "12 games of mine:agent come from store" in resumed.err
    assert resumed.json["complete"]
    assert len(stored_games()) == 15


@pytest.mark.parametrize("cut", [1, 30])
def test_a_last_line_that_was_cut_off_does_no_harm(ink, cut):
    ink("eval random --games 3 --store store")
    Path("store").write_bytes(Path("store").read_bytes()[:-cut])
    ink("eval random --games 4 --store store")
    assert len(stored_games()) == len(set(stored_games())) == 20


def test_changed_weights_are_played_again(ink):
    shutil.copy(weights_of("value"), "net.safetensors")
    line = "eval net.safetensors --games 2 --level novel --store store"
    ink(line)
    weights = load_weights("net.safetensors")
    halved = {name: tensor / 2 for name, tensor in weights.tensors.items()}
    save_weights("net.safetensors", halved, "value", None, weights.settings)
    assert "has changed since" in ink(line).err
    assert len(stored_games()) == 4


def test_the_games_of_own_code_are_reused_only_on_request(ink, mine):
    mine("import os\ndef agent(game): return game.legal_moves()[-os.path.getsize('weights')]")
    line = "eval mine:agent --games 3 --level novel --store store --json"
    Path("weights").write_text("1")
    assert ink(line).json["results"][0]["mean_bottles_left"] == 24
    Path("weights").write_text("")
    changed, again = ink(line), ink(line, "--resume")
    assert "add --resume" in changed.err
    assert "3 games of mine:agent come from" in again.err
    assert again.json["results"][0]["bottles_left"] == changed.json["results"][0]["bottles_left"]
    assert again.json["results"][0]["mean_bottles_left"] < 24


def test_on_request_no_game_is_played_twice_unless_a_named_file_has_changed(ink, mine):
    source = "import secrets\ndef agent(game):\n    open('played', 'w').close()\n"
    mine(source + "    return secrets.choice(game.legal_moves())")
    line = "eval mine.py --games 3 --level novel --store store --resume --json"
    first = ink(line)
    Path("played").unlink()
    assert ink(line).json["results"][0]["bottles_left"] == first.json["results"][0]["bottles_left"]
    assert not Path("played").exists()
    mine(source + "    return 'pass'")
    assert "has changed since" in ink(line).err and Path("played").exists()


def test_a_fingerprint_vouches_for_own_code(capsys):
    def agent(game):
        return "pass"

    for fingerprint, games in [("v1", 2), ("v1", 2), ("v2", 4)]:
        agent.fingerprint = fingerprint
        ink_agents.evaluate(agent, level="novel", games=2, store="store")
        assert len(stored_games()) == games


def test_games_with_other_components_are_not_reused(ink, small_box):
    ink("eval random --games 2 --level novel --store store")
    ink("eval random --games 2 --level novel --store store --components", small_box)
    assert len(stored_games()) == 4


@pytest.mark.parametrize("text", ['{"format": 1, "players": 1}\n{"cut', "my notes"])
def test_a_file_that_is_no_store_is_left_alone(ink, text):
    Path("store").write_text(text)
    ink("eval random --games 1 --store store", status=2)
    assert Path("store").read_text() == text


@pytest.mark.parametrize("damage", [{"seeds": [1]}, {"level": []}, {"won": None}, {"seconds": "x"}])
def test_a_damaged_line_is_named(ink, damage):
    header, line = SAMPLE.read_text().splitlines()[:2]
    Path("store").write_text(f"{header}\n{json.dumps(json.loads(line) | damage)}\n")
    assert "store, line 2: damaged" in ink("eval random --games 1 --store store", status=2).err


@pytest.mark.parametrize("version", [1, 2])
def test_the_sample_of_each_format_opens(ink, version):
    shutil.copy(SAMPLES / f"eval-store-{version}.jsonl", "store")
    assert (
        "3 games of random come from"
        in ink("eval random --seed 0 --games 3 --level maestro --store store").err
    )


def test_a_store_that_is_in_use_is_refused(ink):
    with opened("store"):
        assert (
            "another evaluation is using this store"
            in ink("eval random --games 1 --store store", status=2).err
        )
    ink("eval random --games 1 --store store")

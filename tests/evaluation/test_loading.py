import shutil
from pathlib import Path

import pytest

import ink_agents
from ink_agents.loading import weights_of
from ink_agents.matches.entrants import Entrant
from ink_env import Game, InkError, Task

SHAPES = """
    def function(game):
        return game.legal_moves()[-1]

    def batched(observations, masks):
        return [row.nonzero()[0][-1] for row in masks]

    class Class:
        def __init__(self, seed):
            assert seed == 5

        def choose(self, game):
            return game.legal_actions()[-1]

    instance = Class(5)

    def maker():
        return function
"""


@pytest.mark.parametrize(
    "attribute", ["function", "batched", "Class", "instance", "instance.choose", "maker"]
)
@pytest.mark.parametrize("module", ["mine", "mine.py"])
def test_a_users_agent_may_take_any_of_these_shapes(mine, module, attribute):
    mine(SHAPES)
    assert ink_agents.load(f"{module}:{attribute}", seed=5).choose(Game(0)) == "pass"


def test_an_error_while_importing_gives_its_line(mine):
    mine("x = 1\ny = x / 0")
    with pytest.raises(InkError, match=r"ZeroDivisionError.*mine.py, line 2"):
        ink_agents.load("mine:agent")


def test_a_built_in_name_has_any_letter_case_and_is_not_confused_with_a_folder_without_weights():
    Path("greedy").mkdir()
    assert ink_agents.load(" Greedy").name == "greedy"


@pytest.mark.parametrize("name", ["ppo", "value@20"])
def test_a_name_that_is_both_built_in_and_a_run_here_is_refused_with_both_spellings(name):
    bare = name.partition("@")[0]
    Path(bare).mkdir()
    shutil.copy(weights_of("value-v1"), f"{bare}/best.safetensors")
    with pytest.raises(InkError, match=f"write ./{bare} for your own, or builtin:{bare} for"):
        ink_agents.load(name)
    assert ink_agents.load(f"./{name}").trained_on == ink_agents.load(f"builtin:{name}").trained_on
    own, built_in = (Entrant(spelling + name).weights for spelling in ("./", "builtin:"))
    assert (own.resolve(), built_in) == (Path(bare).resolve(), weights_of(f"builtin:{bare}"))


def test_a_run_named_like_a_default_does_not_replace_it():
    Path("heuristic").write_text("not weights")
    assert Task.of("InkDraft-v0").to_dict()["partner"]["name"] == "heuristic"


def test_a_run_directory_and_its_weights_file_play_as_the_shipped_agent(ink):
    Path("run").mkdir()
    shutil.copy(weights_of("value"), "run/best.safetensors")
    document = ink_agents.evaluate(["value", "run", Path("run/best.safetensors")], level="novel", games=4)
    first, *others = (result["per_game"] for result in document["results"])
    assert others == [first, first]
    assert type(ink_agents.load("run@50")) is type(ink_agents.load("champion"))


def test_a_trained_agent_says_once_that_the_components_are_new_to_it(ink, small_box):
    assert "trained on other" not in ink("eval value --games 1").err
    assert ink("eval value heuristic --games 1 --components", small_box).err.count("trained on other") == 1

"""Reading a study file. Nothing here trains."""

import shutil
from pathlib import Path

import pytest

from ink_agents.evaluation.studies.design import load_study
from ink_agents.evaluation.studies.progress import Spent, seconds_left
from ink_agents.evaluation.studies.recipes import Recipe
from ink_env import InkError
from ink_env.components import STANDARD_FILE
from tests.helpers import SAMPLES

QUICK = '[methods.a]\nconfig = "ppo-quick"\n'


def study_of(text, path="study.toml"):
    Path(path).write_bytes(text.encode())
    return load_study(path, {}, {})


def test_the_sample_opens_as_people_save_it_and_only_a_list_that_is_no_value_sweeps():
    text = (SAMPLES / "study-1.toml").read_text().replace("principiante", "Principiante")
    study = study_of("\ufeff" + text.replace("\n", "\r\n\r\n"))
    assert [each.name for each in study.methods] == ["long", "short epochs=1", "short epochs=2", "heuristic"]
    assert (study.seeds, study.levels, study.games) == ([1, 2, 3], ["principiante"], 2000)
    swept = study_of(QUICK + 'set = { levels = [["novel"], ["novel", "maestro"]] }')
    assert [each.recipe.overrides["levels"] for each in swept.methods] == [["novel"], ["novel", "maestro"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = 3\n" + QUICK, r"line 1, seed: unknown key \(did you mean 'seeds'"),
        ("format = 2\n" + QUICK, "upgrade ink-env"),
        ("seeds = 1000000000\n" + QUICK, "seeds: must be a whole number from 1 to 500"),
        ("seeds = [1, 1]\n" + QUICK, "given twice"),
        ('levels = ["easy"]\n' + QUICK, "line 1, levels: "),
        ("seeds = 3", "methods: missing"),
        (QUICK + "steps = 5", "methods.a: unknown key 'steps'.*go in `set`"),
        (QUICK + 'agent = "greedy"', "an agent is not trained"),
        ("[methods.a]", "needs a config"),
        ('[methods."a\\n"]\nagent = "greedy"', "printable"),
        ('[methods.a]\nconfig = "ppo-quik"', "did you mean 'ppo-quick'"),
        ('[methods.a]\nagent = "gredy"', "line 2, methods.a.agent: .*did you mean 'greedy'"),
        (QUICK + "set = { ppo.epoch = 2 }", r"methods.a: ppo.epoch: unknown key \(did you mean 'epochs'"),
        (QUICK + "set = { ppo.epochs = [1, 0] }", "ppo.epochs: must be"),
        (QUICK + "set = { ppo.epochs = [1, 1] }", "would name two rows"),
        (QUICK + "set = { ppo.epochs = [] }", "gives 0 methods"),
        (QUICK + "set = { seed = 2 }", "seed: the study's"),
        (QUICK + 'set = { warm_start = "nowhere" }', "warm_start: .*nowhere"),
        (QUICK + 'set = { device = "cuda:99" }', "device: "),
        (QUICK + "effort = 5", "effort: only the runs of"),
        (
            QUICK + f"set = {{ steps = {[*range(1, 99)]}, threads = {[*range(1, 99)]} }}",
            "gives 9,604 methods",
        ),
        ("seeds = 300\n" + QUICK + "set = { steps = [1, 2] }", "at most 64 methods and 500 runs"),
        ('[methods.a]\nconfig = "sb3"\nenv = "InkSolo-v0"', "cannot play in InkSolo-v0"),
        ('[methods.a]\nconfig = "sb3"\nset = { sb3.train_freq = 2 }', "PPO has no such setting"),
    ],
)
def test_a_mistake_gets_its_key_and_its_cause_before_anything_is_written(ink, text, message):
    Path("study.toml").write_text(text)
    with pytest.raises(InkError, match=message):
        load_study("study.toml", {}, {})
    ink("study study.toml --out out", status=2)
    assert not Path("out").exists()


def test_one_error_lists_the_mistakes_of_every_method():
    with pytest.raises(InkError, match=r"(?s)2 mistakes.*line 1, methods.a.*line 5, methods.b"):
        study_of(QUICK + 'set = { steps = 0 }\n[methods.b]\nagent = "nobody"')


def test_paths_are_seen_from_the_file_and_a_digest_follows_their_contents():
    Path("lab").mkdir()
    Path("lab/pay.py").write_text("def pay(step):\n    return step.placed\n")
    shutil.copy(STANDARD_FILE, "lab/box.toml")
    text = QUICK + 'set = { components = "box.toml", reward = "pay:pay" }'

    def digest(text=text):
        return study_of(text, "lab/study.toml").methods[0].recipe.digest

    first = digest()
    assert digest(text.replace("methods.a", "methods.renamed")) == first
    Path("lab/pay.py").write_text("def pay(step):\n    return 2 * step.placed\n")
    second = digest()
    Path("lab/box.toml").write_text(
        STANDARD_FILE.read_text().replace("wild_bottles = 12", "wild_bottles = 4")
    )
    assert len({first, second, digest()}) == 3


def test_a_fixed_agent_is_found_beside_the_file_and_an_ambiguous_one_is_refused():
    Path("lab").mkdir()
    Path("lab/bot.py").write_text("def agent(game):\n    return game.legal_moves()[0]\n")
    text = 'methods.a.agent = "bot.py"\nmethods.b.agent = "bot:agent"\nmethods.c.agent = "Greedy"'
    names = [Path(each.agent).as_posix() for each in study_of(text, "lab/study.toml").methods]
    assert names == ["lab/bot.py", "lab/bot.py:agent", "builtin:greedy"]
    Path("lab/Greedy").touch()
    with pytest.raises(InkError, match="both a built-in agent"):
        study_of(text, "lab/study.toml")


def test_the_shipped_study_has_a_baseline_in_each_of_its_tasks():
    study = load_study("tasks", {}, {})
    assert study.envs == ["InkDraft-v0", "InkMini-v0", "InkGrid-v0"] == list(study.methods[-1].envs)


def test_a_folder_with_other_results_is_refused_and_a_studys_own_is_not(ink):
    Path("study.toml").write_text(QUICK)
    Path("out").mkdir()
    Path("out/results.json").write_text("mine")
    assert "would overwrite its results.json" in ink("study study.toml --out out", status=2).err
    shutil.copy(SAMPLES / "study-folder-1.json", "out/study.json")
    assert "3 of 3 runs are still to train" in ink("study study.toml --out out --dry-run").out
    assert Path("out/results.json").read_text() == "mine"


def test_the_time_left_follows_each_recipes_own_pace():
    def recipe(steps, minutes=None):
        return Recipe(None, {}, str(steps), "", steps, minutes, None, (), Path())

    short, long = recipe(100), recipe(1000)
    recipes = {"a": short, "b": short, "c": long, "d": recipe(None, 1.0)}
    spent = dict.fromkeys(recipes, Spent())
    assert seconds_left(recipes, spent, "abcd", 1) is None
    spent["a"] = Spent(0.5, 10)
    assert seconds_left(recipes, spent, "abcd", 1) == pytest.approx(10 + 20 + 200 + 60)
    assert seconds_left(recipes, spent, "abcd", 4) == pytest.approx(200)

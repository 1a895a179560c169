import os
import tomllib
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from ink_agents.cli.options import settings_of
from ink_agents.training import load_config
from ink_agents.training.config.files import shipped_configs
from ink_env import LEVELS, InkError

TEXT = """format = 1
algorithm = "ppo"
minutes = 2
levels = ["novel", "maestro"]

[[curriculum]]
levels = ["principiante"]
until = 0.25

[[curriculum]]
levels = ["novel"]
until = 0.5

[validation]
games = 50
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "my.toml").write_text(TEXT)
    return tmp_path / "my.toml"


def refusal(*arguments):
    with pytest.raises(InkError) as caught:
        load_config(*arguments)
    return str(caught.value)


@pytest.mark.parametrize("name", sorted({"ppo", "value", *shipped_configs()}))
def test_a_shipped_config_has_a_budget_and_survives_being_written_out(name):
    config = load_config(name.upper())
    assert config.minutes or config.steps
    assert load_config(tomllib.loads(tomli_w.dumps(config.to_dict()))).to_dict() == config.to_dict()


def test_a_run_directory_named_ppo_does_not_hide_the_shipped_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ppo").mkdir()
    assert load_config("ppo").algorithm == "ppo"
    assert "did you mean 'value'" in refusal("valeu")


def test_a_name_that_is_both_a_file_and_a_shipped_config_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cnn").write_text(TEXT)
    assert "write ./cnn for your own, or builtin:cnn for the shipped one" in refusal("cnn")
    assert [load_config(name).algorithm for name in ("./cnn", Path("cnn"), "builtin:cnn")] == [
        "ppo",
        "ppo",
        "cnn",
    ]
    assert "no such config" in refusal("./ppo") and "no such config" in refusal(Path("ppo"))


def test_a_set_called_standard_beside_the_config_needs_a_spelling(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    Path("standard").touch()
    path.write_text('components = "./standard"\n' + TEXT)
    assert load_config(path.name).components == os.path.join(".", "standard")
    path.write_text('components = "standard"\n' + TEXT)
    assert "write ./standard for your own" in refusal(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_reads_the_same_as_people_save_and_type_it(path, encoding):
    clean = load_config(path)
    typed = TEXT.replace('"maestro"', '" Master"').replace('"ppo"', '"PPO"').replace("\n", " \r\n\r\n")
    path.write_bytes(typed.encode(encoding))
    assert load_config(path) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("minutes", "minuts", "line 3, minuts: unknown key (did you mean 'minutes'?)"),
        ("minutes", "Minutes", "did you mean 'minutes'?"),
        ("games", "gmaes", "line 15, validation.gmaes: unknown key (did you mean 'games'?)"),
        ("games", "seed", "did you mean 'seed', above the tables?"),
        ("minutes", "learning_rate", "did you mean 'ppo.learning_rate'?"),
        ("games", "zzz", "the keys are games, levels"),
        ("until = 0.5", "untill = 0.5", "line 12, curriculum[1].untill: unknown key (did you mean 'until'?)"),
        ("until = 0.25", "until = 2", "line 8, curriculum[0].until: must be less than or equal to 1, not 2"),
        ("until = 0.5", "until = 0.1", "line 12, curriculum[1].until: must be later"),
        ('"maestro"', '"maestr"', "line 4, levels[1]: unknown level 'maestr' (did you mean 'maestro'?)"),
        ("50", '"50"', "validation.games: must be a whole number, not '50'"),
        ("50", "true", "must be a whole number, not True"),
        ("= 2", "= nan", "minutes: must be a finite number"),
        ("= 2", "= 2\nsteps = 5", "line 4, steps: the budget is either minutes or steps"),
        ("= 2", "= 2\nplayers = 3", "levels: only the solo game has levels"),
        ("= 2", '= 2\ndevice = "gpu"', "must be auto, cpu, cuda"),
        ("format = 1", "format = 2", "reads format 1, not 2; upgrade"),
        ('algorithm = "ppo"', "", "algorithm: missing"),
        ("[validation]", "[value]\n[validation]", "value: this table has no use"),
        ("= 2", "= ", "not valid TOML"),
    ],
)
def test_a_mistake_is_told_with_file_place_and_cause(path, old, new, message):
    path.write_text(TEXT.replace(old, new))
    assert refusal(path).startswith(f"{path}: ")
    assert message in refusal(path)


def test_all_mistakes_are_told_at_once(path):
    path.write_text(TEXT.replace("minutes", "minuts").replace("50", "0"))
    assert "2 mistakes" in refusal(path)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a=3", 3),
        (" a = 1e-3 ", 0.001),
        ("a=.5", 0.5),
        ("a=True", True),
        ("a=[64, 64]", [64, 64]),
        ("a=cuda:0", "cuda:0"),
        ("a=x=y", "x=y"),
        ("a=1\nb=2", "1\nb=2"),
    ],
)
def test_an_override_is_toml_or_else_text(text, value):
    assert settings_of([text], "") == {"a": value}


def test_overrides_replace_values_and_what_they_rule_out(path):
    config = load_config(path, {"steps": 9, "validation.every": 0.5, "levels": "Expert,novel"})
    assert (config.steps, config.minutes, config.levels) == (9, None, ["experto", "novel"])
    assert (config.validation.games, config.validation.every) == (50, 0.5)
    assert load_config(path, {"players": 3}).levels_at(0) == []
    assert load_config(path, {"algorithm": "value", "value": {}}).algorithm == "value"


def test_a_nested_override_means_its_dotted_keys():
    nested = load_config("value", {"value": {"learning_rate": 0.001}, "validation": {}})
    assert nested == load_config("value", {"value.learning_rate": 0.001})
    assert (nested.value.design, nested.validation.games) == (2, 100)


@pytest.mark.parametrize("name", sorted(set(shipped_configs()) - {"selfplay"}))
def test_a_shipped_config_validates_at_the_levels_that_it_is_told_to_train_at(name):
    assert load_config(name, {"levels": "maestro"}).validation_levels() == ["maestro"]


@pytest.mark.parametrize("overrides", [{"levels": "novel", "players": 2}, {"minutes": 1, "steps": 5}])
def test_one_override_does_not_undo_another(overrides):
    for ordered in (overrides, dict(reversed(overrides.items()))):
        assert refusal("ppo", ordered).startswith("override: ")


def test_a_mistake_in_an_override_is_not_blamed_on_the_file(path):
    assert refusal(path, {"validation.gmes": 1}) == (
        "override: validation.gmes: unknown key (did you mean 'games'?)"
    )


def test_components_are_found_from_the_file_that_names_them(path):
    path.write_text('components = "box.toml"\n' + TEXT)
    assert load_config(path).components == str(path.parent / "box.toml")
    assert load_config(path, {"components": "other.toml"}).components == "other.toml"


def test_by_default_all_levels_are_trained_and_the_two_ends_validated():
    config = load_config({"algorithm": "value"})
    assert config.levels_at(0) == list(LEVELS)
    assert config.validation_levels() == ["principiante", "maestro"]


def keys_of(table, prefix=""):
    for key, value in table.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from keys_of(value, f"{prefix}{key}.")


KEYS = sorted(
    {"steps", "minutes", "components"}.union(
        *(keys_of(load_config({"algorithm": name}).to_dict()) for name in ("ppo", "value"))
    )
)
SCALARS = st.one_of(
    st.integers(),
    st.integers(0, 5),
    st.floats(),
    st.booleans(),
    st.dates(),
    st.text(max_size=8),
    st.sampled_from(["maestro", "value", 10**400, "\ud800"]),
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
)


def assert_refused_or_sound(*arguments):
    try:
        config = load_config(*arguments)
    except InkError as error:
        assert len(str(error)) < 100_000
    else:
        assert load_config(tomllib.loads(tomli_w.dumps(config.to_dict()).encode().decode())) == load_config(
            config
        )


@given(
    st.sampled_from(["ppo", "value"]), st.dictionaries(st.sampled_from(KEYS) | st.text(), VALUES, max_size=2)
)
@pytest.mark.slow
def test_any_overrides_are_refused_or_give_a_sound_config(algorithm, overrides):
    assert_refused_or_sound({"algorithm": algorithm}, overrides)


PIECES = st.text(max_size=3) | st.sampled_from([*"[]{}=,.\"'#\n", "[[", "]]", "inf", "-1", "a.b", "[a]\n"])


@given(st.lists(st.tuples(st.integers(0, len(TEXT)), st.integers(0, 12), PIECES), min_size=1, max_size=3))
def test_any_edit_of_a_file_is_refused_or_gives_a_sound_config(tmp_path_factory, edits):
    text = TEXT
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    path = tmp_path_factory.getbasetemp() / "edited.toml"
    path.write_text(text, encoding="utf-8")
    assert_refused_or_sound(path)


@pytest.mark.parametrize(
    ("key", "listed"),
    [
        ("ppo.gamma", "gae_lambda"),
        ("ppo.n_steps", "rollout_steps"),
        ("ppo.weight_decay", "epochs"),
        ("lr", "seed"),
    ],
)
def test_a_key_that_is_close_to_none_gets_the_list_of_keys(key, listed):
    with pytest.raises(InkError, match=f"unknown key; the keys are .*{listed}"):
        load_config("ppo", {key: 1})

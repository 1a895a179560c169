"""Printed commands can be pasted, and wildcards work where the shell leaves them to us."""

import os

import pytest

from ink_env.checks import commands
from ink_env.checks.commands import command_line, in_sequence, received
from tests.helpers import commands_in, words_of

AWKWARD = [
    *("", "my run", "C:\\My runs\\", "it's", "año", "-x.py", "@file", "1,2", "a;b", "(a)", "^", "a&b|c>d"),
    *("%PATH%", "100%", "a\\%b", "$HOME", "`a`", '"', 'a\\"b', 'components=["a & b.toml", "c.toml"]'),
]


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(commands, "ON_WINDOWS", True)


def test_this_systems_shell_gives_back_the_words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert words_of(command_line(["ink", *AWKWARD])) == ["ink", *AWKWARD]
    assert commands_in(in_sequence("ink a", "ink b")) == [["ink", "a"], ["ink", "b"]]


@pytest.mark.parametrize(
    ("word", "printed"),
    [
        ("C:\\runs\\zero@24", "C:\\runs\\zero@24"),
        ("--set=ppo.epochs=2", "--set=ppo.epochs=2"),
        ("runs\\Ana's run", '"runs\\Ana\'s run"'),
        ("--moves=1,2", '"--moves=1,2"'),
        ("-x.py", '"-x.py"'),
        ("a&b", '"a&b"'),
        ("my run\\", '--% "my run\\\\"'),
        ("$HOME", '--% "$HOME"'),
        ('["a"]', '--% "[""a""]"'),
        ("%PATH%", '--% ""%"PATH"%""'),
    ],
)
def test_a_word_is_quoted_for_both_shells_of_windows(windows, word, printed):
    assert command_line(["ink", word]) == f"ink {printed}"


def test_wildcards_are_expanded_only_on_windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    agents = [os.path.join("class [1]", name, "agent.py") for name in ("ana", "ben", "cai")]
    for agent in reversed(agents):
        (tmp_path / agent).parent.mkdir(parents=True)
        (tmp_path / agent).touch()
    words = ["--%", "contest", os.path.join("class [1]", "*", "agent.py"), "exec:echo *", "absent?.py"]
    monkeypatch.setattr(commands, "ON_WINDOWS", True)
    assert received(words) == ["contest", *agents, "exec:echo *", "absent?.py"]
    monkeypatch.setattr(commands, "ON_WINDOWS", False)
    assert received(words) == words

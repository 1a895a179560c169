"""An option that is given twice counts twice, or is refused."""

import json
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eval random --games 5 --games 6", "--games: takes one value, and was given 5 and 6"),
        ("eval random --env InkSolo-v0 --env=InkGrid-v0", "--env: takes one value"),
        ("eval random --json --report a.html --report b.html", "--report: takes one value"),
        ("components generate --seed 1 --seed 2", "--seed: takes one value"),
        ("play --components a.toml --components b.toml", "--components: takes one value"),
        ("eval random --env-option bottles=4 --env-option bottles=5", "'bottles' is set twice"),
        ("train ppo --out run --set seed=1 --set seed=2", "'seed' is set twice"),
        ("tune ppo --out out --steps 5 --set steps=6 --vary seed=1,2", "budget as --steps"),
    ],
)
def test_two_values_for_one_are_refused(ink, line, cause):
    assert cause in ink(line, status=2).err
    assert not list(Path().iterdir())


def test_the_same_value_twice_is_no_conflict(ink):
    assert ink("eval random --level novel --games 2 --games 2 --json").json["deals"]["games"] == 2


def test_a_rollout_draws_from_every_level_and_set(ink, small_box):
    line = (
        "rollout random --games 40 --out - --level novel --level maestro --components standard --components"
    )
    records = [json.loads(row) for row in ink(line, small_box).out.splitlines()]
    assert len({(each["level"], "small" in json.dumps(each)) for each in records}) == 4

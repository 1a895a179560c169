"""Benchmarks, rollouts and datasets in the other environments."""

import csv
import io
import json
from pathlib import Path

import gymnasium
import pytest
from sb3_contrib import MaskablePPO

import ink_agents
from ink_agents.offline import read_episodes
from ink_env import InkError
from tests.evaluation.test_same_games import benchmarked, own_loop
from tests.helpers import commands_in, prepared_record

IDS = ["InkDraft-v0", "InkMini-v0", "InkGrid-v0"]


def test_a_saved_model_is_benchmarked_where_it_learned_and_refused_elsewhere():
    env = gymnasium.make("InkMini-v0", window=12)
    MaskablePPO(ink_agents.GridPolicy, env, n_steps=64, seed=0).save("model")
    model = MaskablePPO.load("model")
    expected = own_loop(
        env, lambda seen, mask, _: model.predict(seen, action_masks=mask, deterministic=True)[0]
    )
    assert benchmarked(ink_agents.from_sb3(model), "InkMini-v0") == expected
    assert benchmarked(ink_agents.from_sb3(model), None) == expected
    with pytest.raises(InkError, match="takes a window of 12, and not of 8"):
        benchmarked(ink_agents.from_sb3(model), "InkMini-v0", window=8)


def test_a_saved_model_knows_its_partner():
    env = gymnasium.make("InkDraft-v0", partner="value")
    MaskablePPO("MlpPolicy", env, n_steps=64, seed=0).save("model")
    model = MaskablePPO.load("model")
    expected = own_loop(
        env, lambda seen, mask, _: model.predict(seen, action_masks=mask, deterministic=True)[0]
    )
    assert benchmarked(ink_agents.from_sb3(model), None) == expected
    assert benchmarked(ink_agents.from_sb3(model), "InkDraft-v0", partner="heuristic") != expected


def test_an_illegal_move_of_a_function_of_the_game_loses_unless_it_is_strict():
    lenient = ink_agents.evaluate(
        lambda game: "take 9", level="novel", games=2, env_options={"strict": False}
    )
    assert lenient["complete"] and lenient["results"][0]["mean_bottles_left"] == 24
    with pytest.raises(InkError, match="take 9"):
        ink_agents.evaluate(lambda game: "take 9", level="novel", games=2)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--env-option partner", "the form KEY=VALUE"),
        ("--env-option partnr=ppo", "did you mean 'partner'"),
        ("--env-option partner=ppo", "unknown option 'partner' for the flat encoding"),
        ("--env-option players=2", "not an option here"),
        ("--env-option turns=3 --level novel", "not both"),
        ("--env-option level=novel --level novel", "level is given twice"),
    ],
)
@pytest.mark.parametrize("command", ["eval random", "rollout random --out o.jsonl"])
def test_a_bad_option_of_the_environment_is_named(ink, command, words, cause):
    assert cause in ink(f"{command} {words}", status=2).err


def test_a_benchmark_of_a_few_turns_has_every_output(ink):
    ran = ink("eval greedy random --env-option turns=3 --games 4 --report r.html --export all --json")
    assert ran.json["levels"] == ["3 turns"] and ran.json["task"]["reduced"]
    rollout, replay = commands_in(ran.json["results"][0]["worst_losses"][0]["command"])
    ink("", *rollout[1:])
    assert "lost in turn 3" in ink("", *replay[1:]).out and "3 turns" in Path("r.html").read_text()


def test_results_name_their_task_and_a_store_keeps_tasks_apart(ink):
    line = "eval random heuristic --level novel --games 30 --store games --csv out.csv --latex out.tex"
    real = ink(f"{line} --json").json
    for env_id in IDS[:2]:
        ran = ink(f"{line} --env {env_id.lower()}")
        assert f"in {env_id} (a reduced task" in ran.out and "come from" not in ran.err
        assert env_id in Path("out.tex").read_text()
        assert {row["env"] for row in csv.DictReader(io.StringIO(Path("out.csv").read_text()))} == {env_id}
        document = ink(f"{line} --env {env_id} --json").json
        assert (
            document["task"]["reduced"]
            and not real["task"]["reduced"]
            and f"--env {env_id}" in document["command"]
        )
        assert document["results"][0]["mean_bottles_left"] < real["results"][0]["mean_bottles_left"] - 5
    assert "the environments are InkDraft-v0" in ink("eval random --env Pong", status=2).err


def test_agents_that_never_win_are_told_apart_by_their_bottles(ink):
    document = ink_agents.evaluate(["greedy", "random"], level="maestro", games=40)
    greedy, random = (result["mean_bottles_left"] for result in document["results"])
    [pair] = document["paired"]
    assert pair["difference"] == 0 and pair["bottles_difference"] == pytest.approx(greedy - random)
    assert pair["bottles_interval"][0] < greedy - random < pair["bottles_interval"][1] < 0
    shown = ink("eval greedy random --level maestro --games 40").out
    assert f"{greedy:.2f}" in shown and f"*{greedy - random:+.2f}" in shown


def test_the_command_for_a_worst_loss_plays_that_game_of_the_task(ink):
    loss = ink("eval random --env InkDraft-v0 --level novel --games 5 --json").json["results"][0][
        "worst_losses"
    ][0]
    rollout, replay = commands_in(loss["command"])
    ink("", *rollout[1:])
    assert f"bottles left: {loss['bottles_left']}" in ink("", *replay[1:]).out


def test_an_episode_stops_before_a_move_outside_the_window_and_other_games_are_refused(ink):
    moves = [move for step in range(1, 5) for move in (f"take {step}", f"place 0,{2 * step} 0")]
    Path("games.jsonl").write_text(json.dumps(prepared_record(moves=moves)))
    [episode] = read_episodes("games.jsonl", env="InkGrid-v0", env_options={"window": 10})
    assert episode.truncations.tolist() == [False] * 6 + [True] and len(episode.masks) == 8
    assert "has 4 bottles" in ink("dataset games.jsonl --env InkMini-v0 --out o.npz", status=2).err

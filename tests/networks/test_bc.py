"""Behaviour cloning: its labels and returns, its teachers, and what it learns."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import ink_agents
from ink_agents.algorithms.bc.lessons import Job, prepare
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.loop import play_games
from ink_agents.offline.recorded import read_games
from ink_agents.planning import Evaluator
from ink_agents.training import load_config, read_metrics
from ink_agents.weights import load_weights
from ink_env import Batch, Game, InkError, Task
from ink_env.encodings import GridEncoding
from ink_env.seeds import TEST_START
from tests.helpers import SAMPLES
from tests.networks.outputs import outputs_of

SMALL = {
    "bc": {"width": 16, "num_envs": 2, "batch_size": 128, "memory": 500},
    "validation": {"games": 1, "every": 1.0},
    "levels": ["maestro"],
    "steps": 100,
    "device": "cpu",
}
PLANNING = """
class Agent:
    def begin_game(self, key):
        self.played = []

    def choose(self, game):
        assert list(game.history) == self.played
        self.played.append(int(game.legal_actions()[-1]))
        return self.played[-1]
"""
CRITIC = Evaluator(lambda seen, legal: ([], np.full(len(seen["vector"]), 5.0)))


def train(out="run", resume=False, workers=1, **keys):
    return ink_agents.train("bc", out=out, overrides=SMALL | keys, resume=resume, workers=workers, quiet=True)


def record(seeds, players=1, cut=None):
    agent, games = ink_agents.load("heuristic"), [Game(seed=seed, players=players) for seed in seeds]
    for game in games:
        while not game.over and len(game.history) != cut:
            game.play(agent.choose(game))
    lines = [json.dumps(game.record() | {"seed": seed}) for game, seed in zip(games, seeds, strict=True)]
    Path("games.jsonl").write_text("\n".join(lines) + "\n")
    return games


@pytest.mark.parametrize("teacher", ["value", "heuristic"])
@pytest.mark.parametrize("players", [1, 2])
def test_the_first_label_is_the_teachers_move_and_a_return_is_the_reward_to_come(teacher, players):
    [lesson] = prepare(
        Job(Task.of(reward="bottles", players=players), CRITIC, 1.0, 0.1, Entrant(teacher), 7, 3)
    )
    samples, steps = lesson.samples, lesson.steps
    positions = samples.games.copy(np.arange(steps))
    moves = ink_agents.load(teacher).decide(positions, np.arange(steps))
    assert np.array_equal(samples.actions[:steps, 0], GridEncoding().to_actions(positions, moves))
    assert samples.chances[:steps].sum(axis=1) == pytest.approx(1)
    assert (samples.chances[:, 1] > 0.1).any() == (teacher == "value")
    assert samples.games.waiting[steps:].all() and not samples.chances[steps:].any()

    # A return is the share of the bottles that will still be placed, and the share of the win.
    ended = play_games([teacher] * players, range(7, 10), Task.of(players=players))
    bottles = samples.games.components.bottles
    left = samples.games.bottles_left[np.arange(len(samples.players)), samples.players]
    endings = ended.winners / ended.winners.sum(axis=1, keepdims=True).clip(1) - ended.bottles / bottles
    gaps = (samples.returns - left / bottles)[:, None] - endings.ravel()
    assert np.abs(gaps).min(axis=1).max() < 1e-5
    assert samples.returns[:3] == pytest.approx(1 + endings[np.arange(3), samples.players[:3]])


def test_a_return_mixes_the_critics_value_with_what_followed():
    def returns(trace_decay):
        [lesson] = prepare(Job(Task.of(reward="bottles"), CRITIC, trace_decay, 0.0, Entrant("greedy"), 7, 1))
        return lesson.samples.returns[: lesson.steps]

    whole, mixed = returns(1.0), returns(0.75)
    assert mixed[-1] == whole[-1]
    assert mixed[:-1] == pytest.approx(-np.diff(whole) + 0.25 * 5.0 + 0.75 * mixed[1:], abs=1e-5)


def test_a_search_with_a_clone_gives_its_policy_a_say():
    def moves(agent):
        return agent.decide(Batch(32, seed=0), np.arange(32)).tolist()

    train()
    cautious, trusting = (moves(ink_agents.planner("run", prior_weight=weight)) for weight in (0.3, 0))
    assert moves(ink_agents.load("run@8")) == moves(ink_agents.planner("run")) == cautious != trusting


def test_the_teacher_labels_the_games_that_the_student_plays():
    student, teacher = ink_agents.load("greedy"), ink_agents.load("value")
    job = Job(Task.of(), CRITIC, 1.0, 0.0, Entrant("value"), 7, 1, student=student, student_share=1.0)
    [lesson] = prepare(job)
    positions, keys = lesson.samples.games.copy(np.arange(lesson.steps)), np.zeros(lesson.steps, np.int64)
    played, taught = student.decide(positions, keys), teacher.decide(positions, keys)
    assert (played != taught).any()
    assert np.array_equal(
        lesson.samples.actions[: lesson.steps, 0], GridEncoding().to_actions(positions, taught)
    )
    seen = GridEncoding().observe(positions)["planes"]
    positions.step(played)
    assert np.array_equal(GridEncoding().observe(positions)["planes"][:-1], seen[1:])


def test_a_teacher_that_keeps_a_plan_plays_its_own_games():
    Path("mine.py").write_text(PLANNING)
    assert train(teacher="mine.py:Agent", steps=10).finished
    with pytest.raises(InkError, match=r"student_share: the teacher .* has begin_game"):
        train("other", teacher="mine.py:Agent", **{"bc.student_share": 0.5})


def test_a_record_that_stops_early_teaches_its_moves_and_no_return():
    record([1], cut=9)
    [lesson] = prepare(Job(Task.of(), CRITIC, 1.0, 0.0, records=list(read_games("games.jsonl"))))
    assert lesson.steps == 9 and np.isnan(lesson.samples.returns).all()
    train(**{"bc.records": "games.jsonl", "steps": 9})
    assert read_metrics("run")[0]["train/value_loss"] == 0


def test_records_are_read_in_turn_and_a_resume_goes_on_in_the_file(tmp_path, monkeypatch):
    lengths = [len(game.history) for game in record(range(6))]
    assert train(**{"bc.records": "games.jsonl"}).steps == sum(lengths[:4])
    monkeypatch.chdir("run")
    outcome = ink_agents.train(None, out=".", resume=True, overrides={"steps": sum(lengths)}, quiet=True)
    assert outcome.steps == sum(lengths) + sum(lengths[:2])
    monkeypatch.chdir(tmp_path)
    record(range(1, 7))
    with pytest.raises(InkError, match=r"bc\.records was"):
        ink_agents.train(None, out="run", resume=True, overrides={"steps": 10_000})


@pytest.mark.parametrize(
    ("seed", "players", "cause"), [(TEST_START, 1, "test or validation deals"), (1, 2, "has 2 players")]
)
def test_unfit_records_are_refused_with_their_line(seed, players, cause):
    record([seed], players, cut=3)
    with pytest.raises(InkError, match=f"games.jsonl, line 1: .*{cause}"):
        train(**{"bc.records": "games.jsonl"})
    assert not Path("run").exists()


def test_the_sample_run_gives_what_it_gave_and_resumes():
    shutil.copytree(SAMPLES / "bc-run-1", "run")
    assert outputs_of("run") == pytest.approx([0.50912, 0.28169, 0.61535, 0.14735], abs=1e-4)
    before = read_metrics("run")[-1]["steps"]
    outcome = ink_agents.train(None, out="run", resume=True, overrides={"steps": before + 1}, quiet=True)
    assert outcome.finished and outcome.steps > before


def test_it_needs_one_source_of_moves():
    for config in ({"algorithm": "bc"}, {"algorithm": "bc", "teacher": "value", "bc": {"records": "a"}}):
        with pytest.raises(InkError, match="either a teacher or a file"):
            load_config(config)
    for teacher in ("exec:mine", "llm:mine"):
        with pytest.raises(InkError, match="record its games first"):
            load_config("bc", {"teacher": teacher})
    with pytest.raises(InkError, match="teacher: unknown agent 'valu'"):
        train(teacher="valu")


def test_a_users_agent_teaches_in_a_curriculum_and_must_be_named_to_resume():
    Path("mine.py").write_text("def agent(game):\n    return game.legal_moves()[0]\n")
    keys = {"teacher": "mine.py", "curriculum": [{"turns": 1, "until": 0.5}], "steps": 30}
    train(**keys)
    assert read_metrics("run")[0]["steps"] <= 4 * 3
    with pytest.raises(InkError, match=r"never imports code.*--set teacher="):
        ink_agents.train(None, out="run", resume=True)
    assert train(resume=True, **keys | {"steps": 200}).finished


@pytest.mark.parametrize("effort", ["", "@1"])
def test_a_run_of_a_users_network_teaches_and_is_named_again_from_any_folder(effort, monkeypatch):
    tiny = {"num_envs": 1, "actors": 1, "batch_size": 32, "memory": 200}
    train("first", teacher="heuristic", steps=1, bc=tiny | {"network": "net.py:Listed"})
    train(teacher=f"first@net.py:Listed{effort}", steps=1, bc=tiny | {"width": 4})
    monkeypatch.chdir("run")
    with pytest.raises(InkError, match="never imports code"):
        ink_agents.train(None, out=".", resume=True)
    named = {"teacher": f"../first@../net.py:Listed{effort}", "steps": read_metrics(".")[-1]["steps"] + 1}
    assert ink_agents.train(None, out=".", resume=True, overrides=named, quiet=True).finished


@pytest.mark.slow
def test_a_short_run_repeats_on_workers_and_places_far_more_bottles_than_chance_does():
    for out, workers in (("one", 1), ("two", 2)):
        train(out, workers=workers)
    assert load_weights("one").digest == load_weights("two").digest
    train(steps=4000, **{"bc.memory": 4000})
    learned, by_chance = (play_games(agent, range(30)).bottles_left.mean() for agent in ("run", "random"))
    assert learned < by_chance - 8

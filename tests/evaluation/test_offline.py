import json
import os
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import ink_agents
from ink_agents.matches.deals import DEAL_SETS
from ink_agents.offline import read_episodes, to_arrays, to_minari, write_arrays
from ink_env import Game, InkError
from tests import processes
from tests.helpers import SAMPLES, play_randomly


@pytest.fixture
def games(ink, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    ink("rollout heuristic --games 4 --level novel --epsilon 0.02 --out o.jsonl")
    return [json.loads(line) for line in Path("o.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("reward", ["win", "bottles", "shaped"])
def test_episodes_are_what_the_environment_gives(games, reward):
    env = gymnasium.make("ink_env:InkSolo-v0", level="novel", reward=reward)
    for record, episode in zip(games, read_episodes("o.jsonl", reward), strict=True):
        observation, info = env.reset(seed=episode.seed)
        for step, action in enumerate(episode.actions):
            assert (episode.observations[step] == observation).all()
            assert (episode.masks[step] == info["action_mask"]).all()
            observation, paid, ended, cut, info = env.step(action)
            assert (episode.terminations[step], episode.truncations[step]) == (ended, cut)
            assert episode.rewards[step] == pytest.approx(paid)
        assert ended
        assert (episode.observations[-1] == observation).all()
        assert episode.probabilities.tolist() == record["probabilities"]


def test_at_a_table_each_players_last_move_carries_the_result(ink):
    ink("rollout heuristic random random --games 1 --out o.jsonl")
    (episode,) = read_episodes("o.jsonl")
    assert [episode.rewards[episode.players == player][-1] for player in range(3)] == [2, -1, -1]
    assert np.count_nonzero(episode.rewards) == 3
    assert np.isnan(episode.probabilities).all()


def test_an_unfinished_record_is_truncated_and_an_empty_one_is_left_out():
    lines = [json.dumps(Game(1).record() | {"moves": moves}) for moves in ([], ["pass", "pass"])]
    Path("o.jsonl").write_text("\n".join(lines))
    arrays = to_arrays(read_episodes("o.jsonl"))
    assert (arrays["truncations"].tolist(), arrays["terminations"].any()) == ([False, True], False)
    assert (arrays["lengths"].tolist(), arrays["seeds"].tolist()) == ([2], [-1])


@pytest.mark.parametrize("probabilities", [[1, 1], [0], ["1"], 1])
def test_faulty_probabilities_are_placed(probabilities):
    Path("o.jsonl").write_text(
        json.dumps(Game(1).record() | {"moves": ["pass"], "probabilities": probabilities})
    )
    with pytest.raises(InkError, match="line 1: probabilities"):
        list(read_episodes("o.jsonl"))


def test_the_npz_file_holds_the_same_arrays(ink, games):
    ink("dataset o.jsonl --out o.npz")
    arrays = to_arrays(read_episodes("o.jsonl"))
    assert arrays["masks"][np.arange(arrays["lengths"].sum()), arrays["actions"]].all()
    with np.load("o.npz") as stored:
        np.testing.assert_equal(dict(stored), arrays | {"format": 1})


def test_arrays_of_format_1_keep_their_names_and_types(ink, games):
    ink("dataset o.jsonl --out o.npz")
    with np.load("o.npz") as now, np.load(SAMPLES / "arrays-1.npz") as then:
        for name, array in then.items():
            assert (now[name].dtype, now[name].shape[1:]) == (array.dtype, array.shape[1:])


def test_a_cut_off_file_gives_its_whole_games_but_replaces_nothing(ink, games):
    ink("dataset o.jsonl --out old.npz")
    Path("o.jsonl").write_bytes(Path("o.jsonl").read_bytes()[:-9])
    for name, count in (("new.npz", 3), ("old.npz", 4)):
        assert "line 4" in ink(f"dataset o.jsonl --out {name}", status=2).err
        with np.load(name) as stored:
            assert len(stored["lengths"]) == count


@pytest.mark.slow
def test_minari_loads_back_what_was_exported(ink, games):
    import minari

    ink("dataset o.jsonl --minari ink/novel-v0 --reward win")
    dataset = minari.load_dataset("ink/novel-v0")
    assert list(minari.list_local_datasets()) == ["ink/novel-v0"]
    assert sorted(os.listdir("minari/ink")) == ["namespace_metadata.json", "novel-v0"]
    for ours, theirs in zip(read_episodes("o.jsonl", "win"), dataset, strict=True):
        for name in ("observations", "actions", "rewards", "terminations", "truncations"):
            np.testing.assert_array_equal(getattr(theirs, name), getattr(ours, name), strict=True)
        assert (theirs.infos["action_mask"] == ours.masks).all()
        assert (theirs.infos["probability"][1:] == ours.probabilities).all()
    assert (dataset.recover_environment().reset(seed=3)[0] == dataset[3].observations[0]).all()
    assert "exists already" in ink("dataset o.jsonl --minari ink/novel-v0", status=2).err
    assert "is named like" in ink("dataset o.jsonl --minari ../out-v0", status=2).err


@pytest.mark.slow
def test_minari_takes_other_components(ink, games, small_box):
    import minari

    ink("rollout random --games 2 --out small.jsonl --components", small_box)
    ink("dataset small.jsonl --minari small-v0")
    assert minari.load_dataset("small-v0").total_episodes == 2


def test_a_refused_export_leaves_no_dataset(ink, games):
    with open("o.jsonl", "a") as file:
        file.write(json.dumps(Game(1, "maestro").record() | {"moves": ["pass"]}))
    assert "share a level" in ink("dataset o.jsonl --minari mixed-v0", status=2).err
    assert os.listdir("minari") == []


def test_learning_from_the_test_deals_gives_one_warning(ink):
    end = max(deals.stop for deals in DEAL_SETS.values())
    for option, warnings in (("", 0), (f"--seed {end - 1}", 1), (f"--seed {end}", 0)):
        ink(f"rollout random --games 2 --out o.jsonl {option}")
        assert ink("dataset o.jsonl --out o.npz").err.count("are the test deals") == warnings


@pytest.mark.parametrize(
    ("written", "read"), [(12.0, 12), (2**62, 2**62), (2.0**62, -1), (1.5, -1), (True, -1)]
)
def test_a_seed_is_read_as_data_frames_write_it_unless_it_lost_digits(ink, written, read):
    Path("o.jsonl").write_text(json.dumps(Game(12).record() | {"moves": ["pass"], "seed": written}))
    assert to_arrays(read_episodes("o.jsonl"))["seeds"].tolist() == [read]
    assert (f"seed {read})" in ink("replay o.jsonl --list").out) == (read >= 0)


def test_arrays_do_not_replace_the_records_that_they_come_from(games):
    before = Path("o.jsonl").read_bytes()
    with pytest.raises(InkError, match="also an input"):
        write_arrays(read_episodes("o.jsonl"), "./o.jsonl")
    assert Path("o.jsonl").read_bytes() == before


@pytest.mark.slow
def test_a_killed_export_of_arrays_leaves_nothing(games, tmp_path):
    code = (
        "import os\nfrom ink_agents.offline import *\n"
        "def episodes():\n    yield from read_episodes('o.jsonl')\n    os._exit(9)\n"
        "write_arrays(episodes(), 'o.npz')"
    )
    assert processes.python(code, env=os.environ | {"TMPDIR": str(tmp_path)}).returncode == 9
    assert os.listdir() == ["o.jsonl"]


@pytest.mark.slow
@pytest.mark.parametrize("stop", [subprocess.Popen.kill, processes.press_ctrl_c])
def test_a_minari_export_under_way_is_no_dataset_shuts_out_another_and_can_be_stopped(ink, games, stop):
    import minari

    code = (
        "from itertools import cycle\nfrom ink_agents.offline import *\n"
        "to_minari(cycle(read_episodes('o.jsonl')), 'endless-v0')"
    )
    with processes.in_a_terminal([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        while not list(Path("minari").glob(".*/*/data/*.hdf5")):
            assert process.poll() is None
            time.sleep(0.02)
        assert "another process is writing" in ink("dataset o.jsonl --minari endless-v0", status=2).err
        stop(process)
        assert (b"KeyboardInterrupt" in process.communicate()[1]) == (stop is processes.press_ctrl_c)
    assert minari.list_local_datasets() == {}
    assert to_minari(read_episodes("o.jsonl"), "endless-v0").total_episodes == 4
    while len(os.listdir("minari")) > 1:  # the writer of the killed export is tidying up
        time.sleep(0.02)


@processes.limits_file_size
@pytest.mark.slow
@pytest.mark.parametrize("target", ["--minari full-v0", "--out o.npz"])
def test_a_full_disk_gives_a_message_and_leaves_nothing(games, target):
    code = (
        "import resource, sys\nfrom ink_agents.cli.main import main\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({200_000 if 'minari' in target else 2000},) * 2)\n"
        f"sys.exit(main('dataset o.jsonl {target}'.split()))"
    )
    ran = processes.python(code)
    assert ran.returncode == 2
    assert ran.stderr.endswith(": file too large\n") and "Traceback" not in ran.stderr
    assert [path.name for path in Path().rglob("*") if path.name != "minari"] == ["o.jsonl"]


@pytest.mark.parametrize("env", ["InkSolo-v0", "InkGrid-v0", "InkDraft-v0"])
def test_sparse_masks_and_a_teachers_values_line_up_with_the_actions(ink, env):
    ink(f"rollout heuristic --env {env} --games 3 --seed 50000 --out o.jsonl")
    ink(f"dataset o.jsonl --env {env} --out dense.npz")
    ink(f"dataset o.jsonl --env {env} --out sparse.npz --sparse-masks --teacher heuristic")
    dense, sparse = np.load("dense.npz"), np.load("sparse.npz")
    cuts = np.cumsum(sparse["legal_counts"])[:-1]
    assert "masks" not in sparse and len(sparse["teacher_values"]) == len(sparse["legal_actions"])
    lists = (np.split(sparse[name], cuts) for name in ("legal_actions", "teacher_values"))
    agreed = []
    for mask, action, legal, values in zip(dense["masks"], dense["actions"], *lists, strict=True):
        assert legal.tolist() == np.flatnonzero(mask).tolist()
        agreed.append(values[legal == action][0] > values.max() - 1e-4)
    assert np.mean(agreed) > 0.9  # the teacher played these games, though from a shortlist


def test_a_teacher_must_score_its_moves_and_is_not_for_minari(games, ink, mine):
    mine("def agent(game): return 'pass'")
    assert "does not score" in ink("dataset o.jsonl --out o.npz --teacher mine:agent", status=2).err
    assert "need --out" in ink("dataset o.jsonl --minari ink/x-v0 --teacher value", status=2).err
    assert "mine.py" in ink("dataset o.jsonl --out mine.py --teacher mine:agent", status=2).err
    assert not Path("o.npz").exists()


def test_minari_gets_a_list_of_authors_and_the_score_of_legal_random_play(games):
    episodes = read_episodes("o.jsonl", "bottles")
    dataset = to_minari(episodes, "ink/scored-v0", author=["a", "b"], ref_max_score=1.0)
    env, returns = gymnasium.make("ink_env:InkSolo-v0", level="novel", reward="bottles"), np.zeros(60)
    for seed in range(len(returns)):
        (_, info), is_over = env.reset(seed=seed), False
        env.action_space.seed(seed)
        while not is_over:
            _, paid, is_over, _, info = env.step(env.action_space.sample(info["action_mask"].astype(np.int8)))
            returns[seed] += paid
    assert dataset.storage.metadata["author"] == {"a", "b"}
    assert returns.mean() > 0
    assert dataset.storage.metadata["ref_min_score"] == pytest.approx(returns.mean(), abs=returns.std() * 0.6)
    with pytest.raises(InkError, match="author must be a text or a list of texts"):
        to_minari(read_episodes("o.jsonl"), "ink/other-v0", author=[1])


@pytest.mark.parametrize("teacher", ["value", "zero@1"])
def test_a_teacher_on_threads_scores_as_it_does_alone_and_stops_at_a_broken_line(tmp_path, teacher):
    path = tmp_path / "games.jsonl"
    records = [play_randomly(Game(seed, turns=1)).record() for seed in range(20)]
    path.write_text("".join(json.dumps(record) + "\n" for record in records) + '{"moves": 3}\n')
    alone = ink_agents.load(teacher)
    alone.is_users = True
    scores = {}
    for agent in (teacher, alone):
        scores[agent], episodes = [], read_episodes(path, env="InkGrid-v0", teacher=agent)
        with pytest.raises(InkError, match="line 21"):
            scores[agent].extend(each.teacher_values for each in episodes)
    assert len(scores[teacher]) == 20
    assert all(map(np.array_equal, *scores.values()))

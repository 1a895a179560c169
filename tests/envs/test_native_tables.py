"""The native batch of one learner against agents."""

import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from sb3_contrib import MaskablePPO

import ink_agents
from ink_agents.opponents import AgainstAgents, AgainstAgentsVectorEnv
from ink_env import Game, IllegalMove, InkError
from ink_env.tile_sets import generate

pytestmark = pytest.mark.filterwarnings("ignore:an illegal action")
SHORT = [generate(seed).with_bottles((1, 3 + seed)) for seed in range(2)]


def any_legal(masks, rng):
    return (masks * rng.random(masks.shape)).argmax(axis=1)


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            present = theirs.get(f"_{key}", ...) if not isinstance(theirs[key], dict) else None
            assert_same(
                *((ours[key], theirs[key]) if present is None else (ours[key][present], theirs[key][present]))
            )
    elif theirs.dtype == object:
        assert data_equivalence(list(ours), list(theirs))
    else:
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("mode", "opponents", "options"),
    [
        (AutoresetMode.NEXT_STEP, "heuristic", {"reward": "bottles"}),
        (
            AutoresetMode.SAME_STEP,
            ["random", "heuristic"],
            {"reward": "shaped", "gamma": 0.9, "encoding": "grid"},
        ),
        (AutoresetMode.DISABLED, ["heuristic"] * 3, {"seat": 2}),
        (
            AutoresetMode.SAME_STEP,
            "greedy",
            {"reward": lambda step: step.placed - 5.0 * step.illegal + step.ended},
        ),
    ],
)
def test_it_plays_as_single_environments_do(mode, opponents, options):
    options, rng, endings = options | {"components": SHORT}, np.random.default_rng(0), 0
    native = AgainstAgentsVectorEnv(3, opponents, autoreset_mode=mode, **options)
    singles = SyncVectorEnv([lambda: AgainstAgents(opponents, **options)] * 3, autoreset_mode=mode)
    results = [envs.reset(seed=5) for envs in (native, singles)]
    for step in range(50):
        for ours, theirs in zip(*results, strict=True):
            assert_same(ours, theirs)
        if len(results[0]) > 2 and (ended := results[0][2]).any():
            endings += ended.sum()
            if mode is AutoresetMode.DISABLED:
                results = [envs.reset(options={"reset_mask": ended}) for envs in (native, singles)]
                continue
        actions = any_legal(native.action_masks(), rng)
        actions[0] = 10**6 if step % 20 == 7 else actions[0]
        results = [envs.step(actions) for envs in (native, singles)]
    assert endings > 4


def test_a_beginner_who_always_loses_is_paid_for_its_bottles():
    envs, rng = (
        AgainstAgentsVectorEnv(32, reward="bottles", autoreset_mode="disabled"),
        np.random.default_rng(0),
    )
    envs.reset(seed=0)
    totals, ended = np.zeros(32), np.zeros(32, bool)
    while not ended.all():
        _, rewards, ended, _, infos = envs.step(any_legal(envs.action_masks(), rng))
        totals += rewards
    assert not infos["is_success"].any() and len(set(totals.round(6))) > 3
    assert totals == pytest.approx(1 - infos["bottles_left"] / 24)


def test_it_starts_from_a_given_game_and_survives_pickling():
    envs, game = AgainstAgentsVectorEnv(2, seat=0), Game(3, players=2)
    observations, _ = envs.reset(seed=0, options={"game": [game, None]})
    assert (observations[0] == game.observe(0)).all() and (observations[1] != game.observe(0)).any()
    actions, copy = envs.action_masks().argmax(axis=1), pickle.loads(pickle.dumps(envs))
    assert (copy.step(actions)[0] == envs.step(actions)[0]).all()


def test_mistakes_are_named():
    class Follower:
        def begin_game(self, key): ...
        def choose(self, game): ...

    with pytest.raises(InkError, match="one game at a time"):
        AgainstAgentsVectorEnv(2, Follower())
    with pytest.raises(InkError, match="draft encoding"):
        AgainstAgentsVectorEnv(2, encoding="draft")
    with pytest.raises(InkError, match="solo task"):
        ink_agents.make_vec_env(2, env="InkMini-v0", opponents="heuristic")
    with pytest.raises(InkError, match="chose the illegal action 5000"):
        AgainstAgentsVectorEnv(2, lambda seen, masks: [5000] * len(masks), seat=1).reset(seed=0)
    envs = AgainstAgentsVectorEnv(2, strict=True)
    envs.reset(seed=0)
    with pytest.raises(IllegalMove, match="env 0: action 5000"):
        envs.step([5000, 5000])


def test_maskable_ppo_runs_on_it_and_its_opponents_can_be_replaced():
    envs = ink_agents.make_vec_env(
        4, env="InkGrid-v0", opponents="heuristic", reward="bottles", components=SHORT
    )
    model = MaskablePPO(ink_agents.GridPolicy, envs, n_steps=32, n_epochs=1, seed=0).learn(128)
    assert len(model.ep_info_buffer) > 2
    envs.env_method("set_opponents", ink_agents.from_sb3(model))
    model.learn(128)
    assert [opponent.name for opponent in envs.native.opponents] == ["sb3"]


@pytest.mark.parametrize("encoding", ["flat", "grid"])
def test_a_batch_lists_its_legal_actions_and_samples_them_by_its_seed(encoding):
    def sampled(seed):
        envs = AgainstAgentsVectorEnv(3, "random", encoding=encoding, strict=True)
        masks, played = envs.reset(seed=seed)[1]["action_mask"], []
        for _ in range(30):
            actions, offsets = envs.legal_actions()
            assert actions[offsets[1] : offsets[2]].tolist() == np.flatnonzero(masks[1]).tolist()
            assert masks[2, envs.envs[2].sample()]
            played.append(envs.sample().tolist())
            masks = envs.step(played[-1])[4]["action_mask"]
        return played

    assert sampled(0) == sampled(0) != sampled(3)

import random
import time

import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock

import ink_agents
from ink_agents.matches.loop import play_games
from ink_agents.matches.seats import AgentFailure
from ink_env import Batch, Game, Task


def first_move(game):
    return game.legal_moves()[0]


@pytest.mark.parametrize("players", [1, 3])
def test_outcomes_are_those_of_playing_each_game_by_hand(players):
    agent = ink_agents.load("heuristic")
    outcomes = play_games([agent] * players, [5, 3, 9])
    for row, seed in enumerate([5, 3, 9]):
        game = Game(seed, players=players)
        while not game.over:
            game.play(agent.choose(game))
        assert outcomes.bottles[row].tolist() == game.bottles_left
        assert np.flatnonzero(outcomes.winners[row]).tolist() == game.winners
        assert (outcomes.turns[row], outcomes.steps[row]) == (game.turn, len(game.record()["moves"]))


@pytest.mark.parametrize(
    "seating", [["random"], ["heuristic"], ["ppo"], ["value"], ["champion@30"], ["random", "greedy"]]
)
def test_a_game_is_the_same_in_a_batch_of_any_size(seating):
    whole = play_games(seating, range(12))
    assert len(set(whole.checksums)) == 12
    for size in (1, 5):
        part = play_games(seating, range(4, 12), batch_size=size)
        assert part.checksums.tolist() == whole.checksums[4:].tolist()


def test_the_agents_seed_changes_its_stream():
    one, other = (play_games(ink_agents.load("random", seed), range(5)).checksums for seed in (0, 1))
    assert (one != other).all()


def test_an_agent_that_chooses_gets_the_history_but_not_the_hidden_order():
    seen = []

    def peek(game):
        seen.append((game.seed, game.record()))
        return first_move(game)

    play_games(peek, [7], Task("maestro"))
    true = Game(7, "maestro").record()["deal"]
    for step, (seed, record) in enumerate(seen):
        assert seed is None
        assert len(record["moves"]) == step
        assert record["deal"]["bag"][:6] == true["bag"][:6]
        assert record["deal"]["bag"][-20:] != true["bag"][-20:]


def test_a_subclass_of_agent_decides_on_a_redrawn_copy():
    seen = []

    class Peeker(ink_agents.Agent):
        def decide(self, batch, keys):
            seen.append((batch.observe(), batch.tables["picks"].copy()))
            return batch.sample()

    play_games(Peeker("peeker"), range(3))
    true = Batch(3)
    assert (seen[0][0] == true.observe()).all()
    assert (seen[0][1] != true.tables["picks"]).any(axis=1).all()


def test_an_agent_cannot_change_the_game_that_it_is_shown():
    def meddle(game):
        move = first_move(game)
        game.play(game.legal_moves()[-1])
        return move

    assert play_games(meddle, [1]).checksums == play_games(first_move, [1]).checksums


def test_a_batched_agent_gets_observations_and_masks_of_games_still_going():
    sizes = []

    def act(observations, masks):
        assert not Batch.from_observations(observations).over.any()
        sizes.append(len(masks))
        return masks.argmax(axis=1)

    assert play_games(act, range(6)).checksums.tolist() == play_games(first_move, range(6)).checksums.tolist()
    assert sizes[0] == 6 > sizes[-1]


def test_global_generators_are_seeded_for_each_game_and_put_back():
    def gamble(game):
        moves = game.legal_moves()
        return moves[(random.randrange(1000) + np.random.randint(1000)) % len(moves)]

    before = random.getstate()
    assert play_games(gamble, [1, 2]).checksums[1] == play_games(gamble, [2]).checksums[0]
    assert random.getstate() == before


def test_an_agent_is_told_when_each_game_begins():
    class Mine:
        def __init__(self):
            self.keys = []

        def begin_game(self, key):
            self.keys.append(key)

        choose = staticmethod(first_move)

    agent = Mine()
    play_games(agent, [1, 2, 1])
    assert agent.keys[0] == agent.keys[2] != agent.keys[1]


def test_the_game_that_a_batched_agent_fails_on_is_named():
    fatal = Batch(1, seed=13).observe()

    def act(observations, masks):
        if (observations == fatal).all(axis=1).any():
            raise KeyError("lost")
        return masks.argmax(axis=1)

    with pytest.raises(
        AgentFailure, match=r"seed 13 .*turn 1: raised KeyError.*test_play.py, line"
    ) as caught:
        play_games(act, range(5, 20), batch_size=5)
    assert caught.value.finished.seeds.tolist() == [5, 6, 7, 8, 9]
    assert str(Game(13)) in str(caught.value)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (lambda game: "done", "illegal move"),
        (lambda game: "fly", "unknown verb"),
        (lambda game: None, "not None"),
        (lambda game: 10**30, "no legal move"),
        (lambda game: exit(0), "SystemExit"),
        (lambda observations, masks: [-1], "illegal move"),
        (lambda observations, masks: [0.5], "whole numbers"),
        (lambda observations, masks: [0, 0], r"shape \(1,\)"),
    ],
)
def test_a_bad_answer_gives_the_seed_and_the_cause(agent, cause):
    with pytest.raises(AgentFailure, match=f"seed 4 .*{cause}"):
        play_games(agent, [4])


def test_an_sb3_model_is_played_with_its_masks():
    import gymnasium
    from sb3_contrib import MaskablePPO

    env = gymnasium.make("ink_env:InkSolo-v0")
    model = MaskablePPO("MlpPolicy", env, n_steps=64, seed=0, policy_kwargs={"net_arch": []})
    observation, _ = env.reset(seed=3)
    while not env.unwrapped.game.over:
        action, _ = model.predict(observation, action_masks=env.unwrapped.action_masks(), deterministic=True)
        observation = env.step(action)[0]
    assert play_games(ink_agents.from_sb3(model), [3]).moves[0].tolist() == env.unwrapped.game.history


def test_the_time_of_a_game_leaves_out_compiling():
    waits = [0.6]

    def slow_to_compile(game):
        while waits:
            with global_compiler_lock:
                time.sleep(waits.pop())
        return game.legal_moves()[0]

    assert 0 < play_games(slow_to_compile, [0]).seconds[0] < 0.5

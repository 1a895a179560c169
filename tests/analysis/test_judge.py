"""The analysis of one game."""

import dataclasses
import itertools
import shutil

import pytest

import ink_agents
from ink_agents.analysis import Judge
from ink_agents.analysis.kinds import KINDS
from ink_agents.loading import weights_of
from ink_env import LEVELS, Batch, Game, InkError, load_components, tile_sets
from tests.helpers import BLANK, play, prepared_game


@pytest.fixture(scope="module")
def judge():
    return Judge(effort=300)


def played_by(name, game, moves=1000):
    agent = ink_agents.load(name)
    for _ in range(moves):
        if not game.over:
            game.play(agent.choose(game))
    return game


def last_turn_with_a_win():
    """Four purple cells earn a square, and only the square can give the blue 3 its third cell."""
    game = prepared_game(
        ["P4 P. P. P."] * 60,
        start="B3 Y. B. Y.",
        level="maestro",
        bonus="colour_square",
        x_tokens="BGYRB" * 3,
        palette_bottles=1,
        wild_bottles=1,
    )
    return play(game, *["pass"] * 9)


def test_each_way_to_throw_a_certain_win_loses_all_of_it(judge):
    passed = judge.analyse(play(last_turn_with_a_win(), "pass"))
    line = passed.moves[-1].line
    assert (passed.result, passed.final_chance) == ("lost", 0)
    assert play(last_turn_with_a_win(), *line).winners == [0]
    for kept, blunder, kind in [
        (0, "pass", "drafting"),
        (2, "done", "completing"),
        (3, "skip", "colour_square"),
    ]:
        analysis = judge.analyse(play(last_turn_with_a_win(), *line[:kept], blunder))
        move = analysis.mistakes()[0]
        assert (move.number, move.move, move.kind) == (10 + kept, blunder, kind)
        assert (move.chance, move.loss) == (1, 1)
        assert all(earlier.best == earlier.move for earlier in analysis.moves[9:-1])


def test_a_game_is_accounted_for_move_by_move(judge):
    record = played_by("heuristic", Game(seed=3, level="experto")).record()
    analysis, game = judge.analyse(record), Game(seed=3, level="experto")
    assert [move.move for move in analysis.moves] == record["moves"]
    assert set(KINDS) <= {move.kind for move in analysis.moves}
    for move in analysis.moves:
        assert 0 <= move.loss <= move.chance <= 1
        assert move.best == move.line[0] and move.turn == game.turn
        assert move.best != move.move or move.loss == move.turns_lost == 0
        play(game.copy(), *move.line)
        game.play(move.move)
        if not game.over:
            assert (move.luck is not None) == (game.turn > move.turn or move.move in ("cross", "draw"))
    for move, following in itertools.pairwise(analysis.moves):
        if move.loss > 0:
            assert move.chance - move.loss + (move.luck or 0) == pytest.approx(following.chance)


def test_results_repeat_and_owe_nothing_to_the_hidden_order_or_to_later_moves(judge):
    game = played_by("ppo", Game(seed=8, level="maestro"), moves=15)
    analysis = judge.analyse(game.record())
    assert analysis.result == "unfinished"
    assert game.redrawn(1).record() != game.record()
    assert Judge(effort=300).analyse(game.redrawn(1).record()) == analysis
    assert judge.analyse(played_by("value", game)).moves[:15] == analysis.moves


def test_the_mistakes_of_a_hopeless_player_still_rank(judge):
    late = judge.analyse(played_by("random", Game(seed=2, level="maestro"))).moves[-12:]
    assert max(move.chance for move in late) < 0.01
    assert max(move.turns_lost for move in late) > 0.25


@pytest.mark.slow
def test_stronger_agents_lose_less(judge):
    def lost(name):
        return sum(judge.analyse(played_by(name, Game(seed=seed))).turns_lost for seed in range(3))

    assert lost("random") > lost("heuristic") > lost("champion@600")


def test_a_game_with_no_moves_has_its_opening_chance(judge):
    assert judge.analyse(Game(seed=1)).final_chance > 0.8
    assert judge.analyse(prepared_game([BLANK] * 60)).moves == ()


def test_a_judge_is_any_value_network_at_any_effort():
    assert [Judge(*given).name for given in [(), ("value",), ("champion@900",), ("champion@900", 50)]] == [
        "champion@3500",
        "value@3500",
        "champion@900",
        "champion@50",
    ]
    shutil.copy(weights_of("value"), "mine.safetensors")
    assert [Judge(name).to_dict()["calibrated"] for name in ("champion", "mine.safetensors")] == [True, False]
    with pytest.raises(InkError, match="'heuristic' cannot judge"):
        Judge("heuristic")


def test_a_game_of_fewer_turns_and_bottles_is_judged_too(judge):
    game = played_by("value", Game(seed=2, turns=2, components=load_components().with_bottles(4)))
    analysis = judge.analyse(game.record())
    assert (analysis.level, analysis.turns, analysis.final_chance) == (None, 2, bool(game.winners))
    assert 0 < analysis.moves[0].chance <= 1


def test_a_position_gets_one_answer_from_hints_and_from_the_analysis(judge):
    record = played_by("ppo", Game(seed=5, level="maestro"), moves=30).record()
    game, adviser, compared = Game(seed=5, level="maestro"), ink_agents.load("champion@300"), 0
    for move in judge.analyse(record).moves:
        advice = adviser.advise(game)
        assert advice == adviser.advise(Game.from_position(game.position()))
        assert move.chance == advice[0].chance
        for line in advice:
            if line.moves[0] == move.move and move.loss > 0:
                compared += 1
                assert move.chance - move.loss == pytest.approx(line.chance)
        game.play(move.move)
    assert compared > 0


def test_a_loss_within_the_error_is_no_mistake(judge):
    games = [judge.analyse(played_by("value", Game(seed=seed, level="maestro"))) for seed in range(4)]
    suspects = [move for game in games for move in game.moves if move.loss >= 0.05]
    assert {move.is_mistake for move in suspects} == {True, False}
    assert judge.analyse(play(Game(seed=1, level="maestro"), "pass")).moves[0].is_mistake


def unchecked_games():
    standard, position = load_components(), Game(seed=1).position()
    return {
        "a small set": Game(seed=1, components=dataclasses.replace(standard, tiles=standard.tiles[:14])),
        "few tokens": Game(seed=1, components=dataclasses.replace(standard, spot_tokens=1)),
        "40 bottles": Game(seed=1, bottles=40),
        "a cut bag": Game.from_position(position | {"bag": position["bag"][:6]}, 0),
        "another bag": Game.from_position(position | {"bag": position["bag"][:1] * 88}, 0),
    }


@pytest.mark.parametrize("name", unchecked_games())
def test_no_chance_is_given_where_none_has_been_checked(judge, name):
    game = unchecked_games()[name]
    assert {line.chance for line in judge.agent.advise(game)} == {None}
    assert not judge.agent.is_calibrated(Batch.from_games([game])).any()
    analysis = judge.analyse(play(game, "pass"))
    (move,) = analysis.moves
    assert {move.chance, move.loss, move.luck, analysis.final_chance, analysis.loss} == {None}
    assert move.best != "pass" and move.turns_lost > 0


def test_chances_are_given_for_other_sizes_and_for_sets_like_the_shipped_ones(judge):
    games = [Game(seed=1, level=level) for level in LEVELS]
    games += [Game(seed=1, turns=5, bottles=12), Game(seed=1, turns=8)]
    games += [Game(seed=1, components=tile_sets.generate(0, name)) for name in tile_sets.VARIATIONS]
    assert all(0 < judge.agent.advise(game)[0].chance <= 1 for game in games)
    assert judge.agent.advise(Game(seed=1, players=2))[0].chance is None


def test_the_chances_know_what_the_bag_holds():
    value = ink_agents.load("value")
    for name, wins in (("sparser", 0.395), ("richer", 0.69)):  # as in docs/results.md
        batch = Batch(200, level="maestro", components=tile_sets.generate(0, name))
        assert value.chances(batch).mean() == pytest.approx(wins, abs=0.07)

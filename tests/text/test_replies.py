"""Reading the moves in a reply."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ink_env import Game, IllegalMove
from ink_env.text import MAX_REPLY, UnreadableReply, moves_in, read_reply

QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def random_game(seed, moves, players=1):
    game = Game(seed, players=players)
    for number in range(moves):
        trial = game.copy()
        legal = [move for move in trial.legal_moves() if move != "pass"] or ["pass"]
        trial.play(legal[(seed + 31 * number) % len(legal)])
        game = game if trial.over else trial
    return game


@pytest.mark.parametrize(
    "reply",
    [
        "take 2",
        "Quill 2 joins my blue area.\nmove: take 2",
        "I will take 2",
        "I could take 1, but quill 2 is better. So I'll take 2.",
        "**Move:** `take 2`.",
        "**MOVE: Take 2**\r\n\r\n",
        "```text\ntake 2\n```",
        "<think>take 1? move: take 3\n</think>\n\ntake 2",
        "take 1 is tempting</think>take 2",
        "### Final answer\n\nFinal answer: $\\boxed{\\text{take 2}}$",
        '{"move": "take 2"}',
        "<move>take 2</move>",
        "[take 2]",
        "My move is: take the tile on quill 2!",
        "Move:\n- take 2",
        "I'll take 2.\n\nmove: take 2",
        "move: take 1\nWait, that wastes a spot.\nmove: take 2",
        "move: take 2\nThis joins my blue area.",
        "move: take 2 - it has two spots",
        "\ufeffｔａｋｅ ２",
    ],
)
def test_the_spellings_of_models_are_read(reply):
    assert moves_in(reply) == ["take 2"]


@pytest.mark.parametrize(
    ("reply", "moves"),
    [
        ("move: take 2; place 0,2 4; complete 0,3 wild", ["take 2", "place 0,2 4", "complete 0,3 wild"]),
        ("Moves:\n1. take 2\n2. place (−2, -1) 4\n3. done", ["take 2", "place -2,-1 4", "done"]),
        ("take 2, then place at 0,2 with orientation 4.", ["take 2", "place 0,2 4"]),
        ("move: cover 1,0 0,0", ["cover 0,0 1,0"]),
        ("move: square 1,0 blue", ["square 1,0 B"]),
        ("convert; convert", ["convert", "convert"]),
    ],
)
def test_several_moves_and_their_operands_are_read(reply, moves):
    assert moves_in(reply) == moves


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "take 1 or take 2",
        "move: take 1 or 2",
        "move: take 1/2",
        "move: take 1 2",
        "move: take 1.5",
        "I will not take 1",
        "Don't pass",
        "A bad move: take 1",
        "Should I take 1?",
        "take 1. Or take 2.",
        "move: take 1\nOn second thoughts, take 2 has more spots.",
        "move: take 1\nmove: take 2 or 3",
        "move: take 2; place 0,2",
        "move: take 2\nmove: place 0,2",
        "move: take 1\nWait, that is wrong.",
        "<think>move: take 1",
        "take 1 gives me two spots, and the other",
        "not " + " " * 3990 + "take 1 " + " " * 9,
        None,
    ],
    ids=lambda reply: repr(reply)[:40],
)
def test_a_doubt_is_never_settled_by_a_guess(reply):
    with pytest.raises(UnreadableReply):
        moves_in(reply)


@QUICK
@given(
    st.integers(0, 30),
    st.integers(0, 40),
    st.integers(0, 999),
    st.text(max_size=60).filter(lambda text: "<" not in text),
    st.sampled_from(
        ["move: {}", "**Move: {}**", "Move: `{}`.", "move:\n```\n{}\n```\n", "<answer>{}</answer>"]
    ),
    st.sampled_from([str, str.upper, str.title]),
)
def test_every_legal_move_is_read_after_any_reasoning(seed, moves, choice, reasoning, form, case):
    game = random_game(seed, moves, players=1 + seed % 2)
    move = game.legal_moves()[choice % len(game.legal_moves())]
    assert read_reply(game, f"{reasoning}\nHmm.\n{form.format(case(move))}") == [game.action_of(move)]


@QUICK
@given(
    st.lists(
        st.sampled_from([*"0123,-.;:\n *", "take ", "place ", "move:", "pass", "cross"]) | st.text(max_size=3)
    )
)
def test_any_text_gives_legal_moves_or_a_refusal_whatever_the_hidden_order(parts):
    def outcome(game):
        try:
            return read_reply(game, "".join(parts))
        except IllegalMove as error:
            return str(error)

    game = random_game(1, 2)
    found = outcome(game)
    assert found and found == outcome(game.redrawn(5))
    for action in found if isinstance(found, list) else ():
        game.play_action(action)


def test_moves_stop_at_a_reveal_and_are_played_all_or_not_at_all():
    game = Game(7)
    assert len(read_reply(game, "take 2; place 0,2 0; done")) == 2
    for reply, cause in [
        ("pass; take 1", "'take 1' cannot follow"),
        ("move: take 1\nmove: take 2", "after 'take 1', 'take 2' is illegal"),
        ("take 2; place 0,0 0", "overlap"),
    ]:
        with pytest.raises(IllegalMove, match=cause):
            read_reply(game, reply)
    assert not game.history


@pytest.mark.parametrize("unit", ["take ", "place 1,1 ", "<think", " ", "take the a ", "move:", "'"])
def test_no_reply_is_slow_to_read(unit):
    began = time.process_time()
    with pytest.raises(UnreadableReply):
        moves_in(unit * (MAX_REPLY // len(unit)))
    with pytest.raises(UnreadableReply, match="at most 500,000"):
        moves_in(unit * MAX_REPLY + "\ntake 1")
    assert time.process_time() - began < 10  # A regular expression that backtracked would take hours.

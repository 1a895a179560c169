"""The judge's score for a reply, as a dense reward for a language model."""

import json
import threading
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ink_agents.analysis.judge import DEFAULT_JUDGE, Judge
from ink_env import Game, IllegalMove, InkError
from ink_env.text import read_reply

REFUSED = -2.0
_judging = threading.Lock()  # A judge keeps scratch space.


def score_reply(
    position: Game | Mapping[str, Any] | str,
    reply: str,
    *,
    judge: str = DEFAULT_JUDGE,
    effort: int | None = None,
) -> float:
    """How good a reply to the prompt of a solo position is, from 0 for the best down to -2.

    - `position` is a `Game`, what its `position()` returns, or that as JSON, as in a chat dataset.
    - `reply` is the model's text. It may name one move or several.
    - `judge` is `champion` by default, or a run of `ink train value`.
    - `effort` is the number of positions that the judge searches for a decision, 3,500 by default.

    Returns 0 if the judge knows no better moves. Otherwise it is the chance of winning that the moves give
    up, with a little more for the turns that they lose, as a negative number no lower than -1. A reply that
    is unreadable or illegal gets -2. The score never depends on the hidden order.

    Raises `InkError` if the position is not that of a solo game under way, or the judge cannot be loaded.
    """
    if isinstance(position, str):
        try:
            position = json.loads(position)
        except ValueError as error:
            raise InkError(f"a position as a text is JSON, and this is not: {error}") from None
    game = Game.from_position(position.position() if isinstance(position, Game) else position)
    if game.over or game.players != 1:
        raise InkError("only a reply in a solo game that is not over can be scored")
    try:
        actions = read_reply(game, reply)
    except IllegalMove:
        return REFUSED
    for action in actions:
        game.play_action(action)
    with _judging:
        moves = _judge(judge, effort).analyse(game).moves
    return 0.0 - min(sum(move.severity for move in moves), 1.0)


_judge = lru_cache(4)(Judge)

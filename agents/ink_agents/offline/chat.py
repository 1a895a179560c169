"""Recorded games as conversations, to fine-tune a language model on."""

import json
from collections.abc import Iterator
from typing import Any

from ink_agents.offline.recorded import Recorded
from ink_env.text import RULES, prompt_of


def chats_of(recorded: Recorded) -> Iterator[dict[str, Any]]:
    """A row for each decision of a game: the rules, the prompt, and the move that was played as the reply.

    `position` is that decision's position as JSON, for `score_reply`. It is a text, so that all rows have
    the same columns. Raises `InkError` if the record is broken.
    """
    recorded.end()
    game = recorded.start()
    for move in recorded.record["moves"]:
        turns = {
            "system": RULES,
            "user": prompt_of(game),
            "assistant": f"move: {game.move_of(game.action_of(move))}",
        }
        messages = [{"role": role, "content": content} for role, content in turns.items()]
        yield {"messages": messages, "position": json.dumps(game.position())}
        game.play(move)

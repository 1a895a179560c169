"""What an agent was asked and what it replied, kept so that no reply has to be paid for twice."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

GameKey = tuple[str, int]  # the task's fingerprint, and the seed of the deal


class Reply(NamedTuple):
    """What a function of a prompt may return in place of a text, so that its tokens are counted.

    `text` is the reply. `prompt_tokens` and `reply_tokens` are what the call used. `is_cut_off` says that
    it stopped at the limit on tokens, in which case it is not read. `reasoning` is any thinking that the
    model gave apart from its reply, which is kept in the transcript.
    """

    text: str
    prompt_tokens: int = 0
    reply_tokens: int = 0
    is_cut_off: bool = False
    reasoning: str = ""


class Exchange(BaseModel, strict=True):
    """One call: a prompt, its reply, and what came of it."""

    number: int  # of the move that it asked for, from 1
    prompt: str
    reply: str
    reasoning: str
    outcome: Literal["played", "unreadable", "illegal", "cut_off"]
    moves: int  # that the reply played
    refusal: str
    prompt_tokens: int
    reply_tokens: int

    def as_reply(self) -> Reply:
        return Reply(
            self.reply, self.prompt_tokens, self.reply_tokens, self.outcome == "cut_off", self.reasoning
        )


class Conversations:
    """The exchanges of each game of one agent. Any number of threads may use it, each for its own games."""

    def __init__(self) -> None:
        self.games: defaultdict[GameKey, list[Exchange]] = defaultdict(list)
        self.on_exchange: Callable[[GameKey, int, Exchange], None] = lambda *_: None
        self.stopping = threading.Event()  # Once it is set, no more calls are made.

    def earlier(self, game: GameKey, place: int, prompt: str) -> Exchange | None:
        """The exchange at this place in a game that was begun before, if it had the same prompt."""
        found = self.games[game][place : place + 1]
        return found[0] if found and found[0].prompt == prompt else None

    def add(self, game: GameKey, place: int, exchange: Exchange) -> None:
        self.games[game][place:] = [exchange]
        self.on_exchange(game, place, exchange)


def totals(games: Sequence[Sequence[Exchange]]) -> dict[str, Any]:
    """The counts that results give for these games."""
    exchanges = [exchange for game in games for exchange in game]
    bad = {
        kind: sum(each.outcome == kind for each in exchanges) for kind in ("unreadable", "illegal", "cut_off")
    }
    return {
        "calls": len(exchanges),
        **bad,
        "refused_share": sum(bad.values()) / max(len(exchanges), 1),
        "forfeits": sum(bool(game) and game[-1].outcome != "played" for game in games),
        "prompt_tokens": sum(each.prompt_tokens for each in exchanges),
        "reply_tokens": sum(each.reply_tokens for each in exchanges),
    }

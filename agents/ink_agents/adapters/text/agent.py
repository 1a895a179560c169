"""The agent that plays by prompts and replies, and its player."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from ink_agents.adapters.base import UserAgent, required_parameters
from ink_agents.adapters.text.conversations import Conversations, Exchange, GameKey, Reply
from ink_agents.agent import Agent, Fault, Player
from ink_env import Game, IllegalMove, InkError, Task
from ink_env.checks.messages import show
from ink_env.checks.numbers import whole_number
from ink_env.envs.text import MAX_TRIES
from ink_env.movers import RESIGN, Decisions, Numbers
from ink_env.text import MAX_REPLY, TRIES, UnreadableReply, prompt_of, read_reply, rules_with

_CUT_OFF = "the reply was cut off at the limit on its length, so be briefer"


def from_text(function: Callable[[str], Any], *, name: str | None = None, tries: int = TRIES) -> Agent:
    """An agent from your function of a prompt, which may be plain or `async`.

    `function` gets one text, which is the rules and then the prompt, and returns its reply as a text or as a
    `Reply`. `name` labels the agent in results, and is the function's own by default. `tries` is the number
    of replies that one decision may take before the game is lost, 3 by default.

    A function whose one parameter is called `prompt` is taken as such an agent without this.

    Raises `InkError` if `function` cannot be called, or `tries` is not from 1 to 100.
    """
    if not callable(function):
        raise InkError(f"from_text takes a function from a prompt to a reply, not {show(function)}")
    return TextAgent(function, name or str(getattr(function, "__name__", type(function).__name__)), 0, tries)


def takes_prompts(thing: Any) -> bool:
    """Whether a function says so by its parameter's name, or by being `async`, as no other agent can be."""
    return callable(thing) and (
        required_parameters(thing) == ["prompt"] or inspect.iscoroutinefunction(thing)
    )


class TextAgent(UserAgent):
    """`conversations` keeps its exchanges while a benchmark wants them."""

    takes_games = plays_alone = True
    concurrency = 1  # A user's function may not be safe on several threads.

    def __init__(self, wrapped: Any, name: str, seed: int = 0, tries: int = TRIES) -> None:
        super().__init__(wrapped, name, seed, "observation")
        self.tries = whole_number(tries, "tries", 1, MAX_TRIES)
        self.rules = rules_with(self.tries)
        self.conversations: Conversations | None = None

    def start(self, task: Task) -> Player:
        return TextPlayer(self, task)

    def ask(self, prompt: str) -> Reply:
        answer = self.call(lambda: _awaited(self.wrapped(f"{self.rules}\n{prompt}")))
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        if not isinstance(reply.text, str):
            raise Fault(f"a reply is a text, not {show(reply.text)}")
        return reply

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"conversations": None}


@dataclass
class _Talk:
    """One game's conversation."""

    key: GameKey
    calls: int = 0
    # The later moves of the last reply, each with the history that it follows.
    planned: list[tuple[list[int], int]] = field(default_factory=list)


class TextPlayer(Player):
    agent: TextAgent

    def __init__(self, agent: TextAgent, task: Task) -> None:
        super().__init__(agent)
        self._task, self._talks = game_key(task, 0)[0], dict[int, _Talk]()

    def begin(self, slots: Numbers, keys: Numbers, seeds: Numbers) -> None:
        for slot, seed in zip(slots.tolist(), seeds.tolist(), strict=True):
            self._talks[slot] = _Talk((self._task, seed))
        super().begin(slots, keys, seeds)

    def act(self, decisions: Decisions) -> Numbers:
        batch, slots, _, games = decisions
        rows = enumerate(slots.tolist())
        return np.array([self._move(slot, games[row] if games else batch.game(row)) for row, slot in rows])

    def _move(self, slot: int, game: Game) -> int:
        talk, history = self._talks.setdefault(slot, _Talk((self._task, 0))), list(game.history)
        if talk.planned and talk.planned[0][0] == history:
            return talk.planned.pop(0)[1]
        refusal = None
        for _ in range(self.agent.tries):
            actions, refusal = self._exchange(talk, game, prompt_of(game, refusal))
            if actions:
                talk.planned = [
                    (history + actions[:place], actions[place]) for place in range(1, len(actions))
                ]
                return actions[0]
        self.refusals[slot] = f"{self.agent.tries} replies in a row were refused. The last time, {refusal}"
        return RESIGN

    def _exchange(self, talk: _Talk, game: Game, prompt: str) -> tuple[list[int], str]:
        """The actions of the reply to `prompt`, or none and the cause."""
        kept, place = self.agent.conversations, talk.calls
        earlier = kept and kept.earlier(talk.key, place, prompt)
        if kept and not earlier and kept.stopping.is_set():
            raise Fault("the benchmark has stopped")
        reply, talk.calls = earlier.as_reply() if earlier else self.agent.ask(prompt), place + 1
        outcome: Any
        try:
            actions, outcome = (
                ([], "cut_off") if reply.is_cut_off else (read_reply(game, reply.text), "played")
            )
            refusal = _CUT_OFF if reply.is_cut_off else ""
        except IllegalMove as error:
            actions, refusal = [], str(error)
            outcome = "unreadable" if isinstance(error, UnreadableReply) else "illegal"
        if kept and not earlier:
            exchange = Exchange(
                number=len(game.history) + 1,
                prompt=prompt,
                reply=reply.text[: MAX_REPLY + 1],
                reasoning=reply.reasoning[:MAX_REPLY],
                outcome=outcome,
                moves=len(actions),
                refusal=refusal,
                prompt_tokens=int(reply.prompt_tokens),
                reply_tokens=int(reply.reply_tokens),
            )
            kept.add(talk.key, place, exchange)
        return actions, refusal


def game_key(task: Task, seed: int) -> GameKey:
    """A reward changes no prompt, and a partner's moves show in the prompts, so neither is a part of it."""
    return str(task.replace(encoding="flat", reward=None).fingerprint), seed


def _awaited(answer: Any) -> Any:
    async def wait(awaitable: Awaitable[Any]) -> Any:
        return await awaitable

    if not inspect.isawaitable(answer):
        return answer
    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(wait(answer), loop).result()


_starting = threading.Lock()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """All calls share one loop, as a client's connections must. Its own thread lets it run in a notebook."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True, name="ink replies").start()
    return loop

"""The adapter of a policy: an agent that has `act(observations, masks)`, or is such a function."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ink_agents.adapters.base import UserAgent, checked_moves, parameters_of
from ink_agents.adapters.policies.players import InMoves, PolicyPlayer
from ink_agents.adapters.policies.wrapped import WrappedPlayer
from ink_agents.agent import Fault, Player, PolicyModule, cannot_export
from ink_env import Batch, Game, InkError, Task
from ink_env.checks.messages import show
from ink_env.encodings import Encoding
from ink_env.encodings.base import Observations
from ink_env.fingerprints import digest_of
from ink_env.movers import Decisions, Numbers
from ink_env.seeds import derive


class ObservingAgent(UserAgent):
    """The policy may ask for `keys` and a `memory`, and may have a `wrap` and an `encoding`.

    A policy that we run ourselves, such as an ONNX file, gives the `content` that decides its moves.
    """

    takes_observations = remembers = True
    _digest: str | None = None

    def __init__(
        self, wrapped: Any, name: str, seed: int = 0, task: Task | None = None, content: object = None
    ) -> None:
        super().__init__(wrapped, name, seed, "observation")
        declared = getattr(wrapped, "encoding", None)
        self.task = task or (Task(encoding=declared) if isinstance(declared, Encoding) else None)
        if content is not None:
            self.is_users, self._digest = False, digest_of(content)

    @property
    def identity(self) -> str | None:
        return digest_of((self._digest, self.seed)) if self._digest else super().identity

    @property
    def encoding(self) -> Encoding | None:
        """That of the environment that it learned in, if it knows."""
        return self.task.encoding if self.task else None

    @property
    def wrap(self) -> Callable[[Any], Any] | None:
        """From one of our environments to the one that the policy learned in."""
        return getattr(self.wrapped, "wrap", None)

    @property
    def has_memory(self) -> bool:
        return getattr(self.wrapped, "has_memory", "memory" in self._parameters)

    @property
    def takes_games(self) -> bool:
        partner = self.task and self.task.partner
        return self.wrap is not None or bool(partner and partner.takes_games)

    def start(self, task: Task) -> Player:
        own, kind = self.task, WrappedPlayer if self.wrap else PolicyPlayer
        if own is None or (own.encoding.name, own.window) == (task.encoding.name, task.window):
            return kind(self, task)
        return InMoves(kind(self, task.replace(encoding=own.encoding, reward=own.reward, gamma=own.gamma)))

    def moves_in(self, batch: Batch, keys: Numbers, games: Sequence[Game] | None = None) -> Numbers:
        if not (self.wrap or self.has_memory):
            return super().moves_in(batch, keys, games)
        if not games:
            raise InkError(
                f"agent {show(self.name)} has a wrap or a memory, so it needs a game's history, which a "
                "batch lacks; give each game to its choose"
            )
        return np.array([self._move_after(game, key) for game, key in zip(games, keys.tolist(), strict=True)])

    def act(
        self, observations: Observations, masks: Any, keys: Numbers, memory: Any = None
    ) -> tuple[Any, Any]:
        """The policy's answer as it gave it, and what it remembers, which has a row for each game."""
        extras = {"keys": np.array(keys), "memory": memory}
        wanted = {name: value for name, value in extras.items() if name in self._parameters}
        answer = self.call(getattr(self.wrapped, "act", self.wrapped), observations, masks, **wanted)
        if "memory" not in wanted:
            return answer, None
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise Fault(f"an agent that takes a memory returns (actions, memory), not {show(answer)}")
        return answer

    def check_spaces(self, observations: Any, actions: Any) -> None:
        """Refuse an environment's spaces, if the policy knows that it learned with others."""
        if check := getattr(self.wrapped, "check_spaces", None):
            try:
                check(observations, actions)
            except InkError as error:
                raise Fault(str(error)) from None

    def as_module(self) -> PolicyModule:
        if self.wrap:
            raise cannot_export("it plays behind Gymnasium wrappers, which the file cannot hold")
        if self.has_memory:
            raise cannot_export("it remembers earlier steps, and the file sees one at a time")
        if own := getattr(self.wrapped, "as_module", None):
            return own()
        return super().as_module()

    def _move_after(self, game: Game, key: int) -> int:
        """Nothing says which game came before, so a new player is first shown the seat's history."""
        earlier, slots = Game.from_record(game.record() | {"moves": []}), np.zeros(1, np.int64)
        player, keys = self.start(Task(players=game.players)), derive(self.seed, slots)
        player.begin(slots, keys, keys)
        for number, action in enumerate(game.history):
            if earlier.player == game.player:
                player.act(Decisions(Batch.from_games([earlier]), slots, derive(keys, number), [earlier]))
                player.refusals.clear()
            earlier.play_action(action)
        return int(checked_moves(player, Decisions(Batch.from_games([game]), slots, slots + key, [game]))[0])

    @cached_property
    def _parameters(self) -> list[str]:
        return list(parameters_of(getattr(self.wrapped, "act", self.wrapped)))

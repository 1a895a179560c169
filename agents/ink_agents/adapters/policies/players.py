"""The players of a policy: one that answers in its own encoding, and one that turns that into moves."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ink_agents.agent import Fault, Player
from ink_env import Task
from ink_env.checks.messages import show
from ink_env.checks.numbers import as_array, whole_numbers
from ink_env.encodings.base import NO_MOVE, Observations, rows_of
from ink_env.movers import RESIGN, Decisions, Numbers


class PolicyPlayer(Player):
    """Shows the policy the task's observations and masks, and keeps its memory of each game."""

    agent: Any  # an ObservingAgent

    def __init__(self, agent: Any, task: Task) -> None:
        super().__init__(agent)
        self.task, self.encoding = task, task.encoding
        # Games that have always been asked about together share a memory, which has a row for each slot.
        self._memories: list[tuple[Numbers, Any]] = []
        self._is_checked = False

    def begin(self, slots: Numbers, keys: Numbers, seeds: Numbers) -> None:
        self._take_memories(slots)
        super().begin(slots, keys, seeds)

    def act(self, decisions: Decisions) -> Numbers:
        batch, encoding = decisions.batch, self.encoding
        if not self._is_checked:
            self.agent.check_spaces(
                encoding.observation_space(batch.players), Discrete(encoding.action_count)
            )
            self._is_checked = True
        answers = self.ask(
            encoding.observe(batch), encoding.action_masks(batch), decisions.slots, decisions.keys
        )
        actions = whole_numbers(answers, len(batch), "the actions")
        return np.where(actions == RESIGN, RESIGN - 1, actions)  # which is as illegal, and means nothing else

    def ask(self, observations: Observations, masks: Any, slots: Numbers, keys: Numbers) -> Any:
        """The policy's answers. It is called once for each group of games that share a memory."""
        if not self.agent.has_memory:
            return self.agent.act(observations, masks, keys)[0]
        groups = self._take_memories(slots)
        known = np.concatenate([slots[:0], *(group for group, _ in groups)])
        if len(fresh := np.setdiff1d(slots, known)):
            groups.append((fresh, None))
        answers = [None] * len(slots)
        for group, memory in groups:
            rows = slots.searchsorted(group)
            answer, memory = self.agent.act(rows_of(observations, rows), masks[rows], keys[rows], memory)
            self._memories.append((group, memory))
            for row, action in zip(rows.tolist(), one_for_each(answer, len(rows)), strict=True):
                answers[row] = action
        return np.array(answers)

    def _take_memories(self, slots: Numbers) -> list[tuple[Numbers, Any]]:
        """Remove what is remembered of these slots, and return it by group."""
        taken, kept = list[tuple[Numbers, Any]](), list[tuple[Numbers, Any]]()
        for group, memory in self._memories:
            is_asked = np.isin(group, slots)
            for parts, rows in ((taken, is_asked), (kept, ~is_asked)):
                if rows.any():
                    parts.append((group[rows], memory if rows.all() else _rows_of_memory(memory, rows)))
        self._memories = kept
        return taken


class InMoves(Player):
    """Plays a policy where another encoding is shown. A policy of the draft brings its own partner."""

    def __init__(self, inner: PolicyPlayer) -> None:
        super().__init__(inner.agent)
        self._inner, partner = inner, inner.encoding.partner
        self._partner = partner.start(inner.task.replace(encoding="flat")) if partner else None
        self._last_actions: dict[int, int] = {}  # by slot, since one action of the draft may be two moves

    def begin(self, slots: Numbers, keys: Numbers, seeds: Numbers) -> None:
        for slot in slots.tolist():
            self._last_actions.pop(slot, None)
        for player in filter(None, (self._inner, self._partner)):
            player.begin(slots, keys, seeds)

    def act(self, decisions: Decisions) -> Numbers:
        batch, slots, encoding = decisions.batch, decisions.slots, self._inner.encoding
        is_helped, actions = encoding.left_to_partner(batch), np.zeros(len(slots), np.int64)
        is_asked = ~is_helped
        for row in np.flatnonzero(encoding.carries_on(batch)).tolist():
            if (last := self._last_actions.get(slots[row])) is not None:
                actions[row], is_asked[row] = last, False
        if len(asked := np.flatnonzero(is_asked)):
            actions[asked] = self._inner.act(decisions.among(asked))
            if self._partner:
                self._last_actions.update(zip(slots[asked].tolist(), actions[asked].tolist(), strict=True))
        moves = np.where(actions == RESIGN, RESIGN, encoding.to_moves(batch, actions))
        for row in np.flatnonzero(is_asked & (moves == NO_MOVE)).tolist():
            self.refusals[int(slots[row])] = f"action {actions[row]} of {encoding} is not legal"
        if self._partner and len(helped := np.flatnonzero(is_helped)):
            moves[helped] = self._partner.act(decisions.among(helped))
        for player in filter(None, (self._inner, self._partner)):
            self.refusals |= player.refusals
            player.refusals.clear()
        return moves


def one_for_each(answer: Any, count: int) -> Any:
    """A policy's actions as an array. Behind wrappers, an action need not be one whole number."""
    actions = as_array(answer, "the actions")
    if actions.shape[:1] != (count,):
        raise Fault(f"the actions must have a row for each of {count} games, not {actions.shape}")
    return actions


def _rows_of_memory(memory: Any, kept: Any) -> Any:
    if isinstance(memory, dict):
        return {key: _rows_of_memory(part, kept) for key, part in memory.items()}
    if isinstance(memory, list | tuple):
        parts = [_rows_of_memory(part, kept) for part in memory]
        return memory._make(parts) if hasattr(memory, "_make") else type(memory)(parts)
    if memory is not None and getattr(memory, "shape", ())[:1] != kept.shape:
        raise Fault(
            f"a memory is made of arrays with a row for each of {len(kept)} games, not {show(memory)}"
        )
    return None if memory is None else memory[kept]

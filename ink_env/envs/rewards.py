"""What the environments pay. `REWARDS` has the names of the built-in rewards.

Progress is the share of a player's bottles that the episode has placed so far.

- `win`: 1 for a win and -1 for a loss.
- `bottles`: each step's progress, and 1 more for a win.
- `shaped`: `win`, shaped with progress as the potential, which is 0 at the end.

At a table, `win` is `table_reward`, and the winners share the 1 of `bottles`.
"""

from ink_env._compile.intrinsics import count_bits
from ink_env._compile.jit import inlined_kernel, kernel
from ink_env.checks.messages import show, suggest
from ink_env.errors import InkError

__all__ = ["REWARDS"]

REWARDS = ("win", "bottles", "shaped")
WIN, BOTTLES, SHAPED = range(len(REWARDS))


def reward_code(name: object) -> int:
    if not isinstance(name, str) or name not in REWARDS:
        hint = suggest(name, REWARDS)
        raise InkError(
            f"unknown reward {show(name)}{hint}; the rewards are {', '.join(REWARDS)}, or a function"
        )
    return REWARDS.index(name)


@inlined_kernel
def progress(placed: int, all_bottles: int, players: int) -> float:
    # The two differ in the last bit, and a reward is pinned to its environment's version.
    return placed * (1 / all_bottles) if players == 1 else placed / all_bottles


@kernel
def table_reward(winners: int, players: int, player: int) -> float:
    """Each loser pays 1, and the winners (a bit for each) share it. So a tie among all pays nothing."""
    if winners == 0:
        return 0.0
    return players / count_bits(winners) - 1.0 if winners >> player & 1 else -1.0


@kernel
def ending_reward(kind: int, before: float, after: float, winners: int, players: int, player: int) -> float:
    """The reward of an episode's last step, which took progress from `before` to `after`."""
    won = winners >> player & 1
    if kind == BOTTLES:
        return after - before + (1 / count_bits(winners) if won else 0.0)
    result = table_reward(winners, players, player) if players > 1 else 1.0 if won else -1.0
    return result - before if kind == SHAPED else result


@kernel
def running_reward(kind: int, gamma: float, before: float, after: float) -> float:
    """The reward of any other step."""
    if kind == BOTTLES:
        return after - before
    return gamma * after - before if kind == SHAPED else 0.0

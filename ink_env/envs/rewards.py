"""What the environments pay.

In solo, progress is the share of a player's bottles that the episode has placed so far.

- `win`: 1 for a win and -1 for a loss.
- `bottles`: each step's progress, and 1 more for a win.
- `shaped`: `win`, shaped with progress as the potential, which is 0 at the end.
"""

from ink_env._checks.messages import show, suggest
from ink_env._compile.intrinsics import count_bits
from ink_env._compile.jit import kernel
from ink_env.errors import InkError

__all__ = ["REWARDS"]

REWARDS = ("win", "bottles", "shaped")
WIN, BOTTLES, SHAPED = range(len(REWARDS))
DEFAULT_REWARD = "bottles"

# How an episode stands.
RUNNING, WON, LOST, FORFEITED = range(4)


def reward_code(name: object) -> int:
    if not isinstance(name, str) or name not in REWARDS:
        hint = suggest(name, REWARDS)
        raise InkError(f"unknown reward {show(name)}{hint}; the rewards are {', '.join(REWARDS)}")
    return REWARDS.index(name)


@kernel
def solo_reward(kind: int, gamma: float, before: float, after: float, status: int) -> float:
    """The reward of a step that took progress from `before` to `after`."""
    if kind == BOTTLES:
        return 0.0 - before if status == FORFEITED else after - before + (status == WON)
    result = 0.0 if status == RUNNING else 1.0 if status == WON else -1.0
    if kind == SHAPED:
        return result + (gamma * after if status == RUNNING else 0.0) - before
    return result


@kernel
def table_reward(winners: int, players: int, player: int) -> float:
    """Each loser pays 1, and the winners (a bit for each) share it. So a tie among all pays nothing."""
    if winners == 0:
        return 0.0
    return players / count_bits(winners) - 1.0 if winners >> player & 1 else -1.0

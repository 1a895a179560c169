"""What the environments pay.

Progress is the share of a player's bottles that the episode has placed so far.

- `win`: 1 for a win and -1 for a loss.
- `bottles`: each step's progress, and 1 more for a win.
- `shaped`: `win`, shaped with progress as the potential, which is 0 at the end.

At a table, `win` is `table_reward`, and the winners share the 1 of `bottles`.
"""

from ink_env._checks.messages import show, suggest
from ink_env._compile.intrinsics import count_bits
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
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
        raise InkError(
            f"unknown reward {show(name)}{hint}; the rewards are {', '.join(REWARDS)}, or a function"
        )
    return REWARDS.index(name)


@kernel
def _reward(
    kind: int, gamma: float, before: float, after: float, status: int, result: float, share: float
) -> float:
    """`result` is what `win` pays for the step, and `share` is the player's part in a win."""
    if kind == BOTTLES:
        return 0.0 - before if status == FORFEITED else after - before + share
    if kind == SHAPED:
        return result + (gamma * after if status == RUNNING else 0.0) - before
    return result


@kernel
def solo_reward(kind: int, gamma: float, before: float, after: float, status: int) -> float:
    """The reward of a step that took progress from `before` to `after`."""
    result = 0.0 if status == RUNNING else 1.0 if status == WON else -1.0
    return _reward(kind, gamma, before, after, status, result, max(result, 0.0))


@kernel
def table_reward(winners: int, players: int, player: int) -> float:
    """Each loser pays 1, and the winners (a bit for each) share it. So a tie among all pays nothing."""
    if winners == 0:
        return 0.0
    return players / count_bits(winners) - 1.0 if winners >> player & 1 else -1.0


@kernel
def seat_rewards(
    kind: int,
    gamma: float,
    players: int,
    seats: Array,
    progress: Array,
    statuses: Array,
    winners: Array,
    rewards: Array,
) -> None:
    """Fill in the rewards of steps at tables. `progress[row]` is that before the step, and after it."""
    for row in range(len(seats)):
        result = table_reward(winners[row], players, seats[row])
        share = 1 / count_bits(winners[row]) if statuses[row] == WON else 0.0
        rewards[row] = _reward(kind, gamma, progress[row, 0], progress[row, 1], statuses[row], result, share)

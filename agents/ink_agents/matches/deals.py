"""What a published figure refers to: a named set of deals."""

import sys
from collections.abc import Sequence
from typing import Any

from ink_env import Components, InkError
from ink_env.checks.messages import show, suggest
from ink_env.checks.numbers import whole_number
from ink_env.limits import MAX_BATCH
from ink_env.seeds import TEST_START, TRAINING_START, VALIDATION_START, check_seed

# Frozen: a test pins the deals of each. Other deals get another name.
HELD_OUT = range(TEST_START, TEST_START + 20_000)
DEAL_SETS = {
    "test-v2": HELD_OUT[:2_000],
    "quick-v2": HELD_OUT[:200],
    "large-v2": HELD_OUT,
    # Small seeds reach these, so an agent may have learned from them.
    "test-v1": range(2_000),
    "quick-v1": range(200),
    "large-v1": range(20_000),
}
DEFAULT_DEALS = "test-v2"


def check_games(games: object, most: int = MAX_BATCH) -> int:
    return whole_number(games, "the number of games", 1, most)


def choose_deals(name: str | None, seed: int | None, games: int | None) -> range:
    """The seeds of a named set, or `games` seeds from `seed`."""
    if name is not None:
        if seed is not None or games is not None:
            raise InkError("a named set of deals fixes the seed and the number of games; leave those out")
        if name not in DEAL_SETS:
            hint = suggest(name, DEAL_SETS)
            raise InkError(f"unknown set of deals {show(name)}{hint}; the sets are {', '.join(DEAL_SETS)}")
        return DEAL_SETS[name]
    default = DEAL_SETS[DEFAULT_DEALS]
    count = len(default) if games is None else check_games(games)
    first = default.start if seed is None else check_seed(seed, count)
    if first + count > VALIDATION_START:
        kind = "training" if first >= TRAINING_START else "validation"
        print(
            f"warning: these seeds reach into the {kind} range, so a trained agent may have met their deals",
            file=sys.stderr,
        )
    return range(first, first + count)


def describe_deals(seeds: range, sets: Sequence[Components]) -> dict[str, Any]:
    is_standard = all(each.is_standard for each in sets)
    names = [name for name, deals in DEAL_SETS.items() if deals == seeds and is_standard]
    return {
        "name": names[0] if names else None,
        "first_seed": seeds.start,
        "games": len(seeds),
        "held_out": seeds[0] in HELD_OUT and seeds[-1] in HELD_OUT,
    }

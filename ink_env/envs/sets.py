"""Several sets of components in one environment, of which each episode draws one."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ink_env import streams
from ink_env._compile.jit import kernel
from ink_env._io.files import AnyPath
from ink_env.batch import Batch
from ink_env.components import Components, load_components
from ink_env.core.chance import below, mix
from ink_env.errors import InkError
from ink_env.limits import MAX_COMPONENT_SETS

SetChoice: TypeAlias = AnyPath | Components | Sequence[AnyPath | Components | None] | None


def load_sets(components: SetChoice, players: int = 1) -> list[Components]:
    """One set, or each of a list. Each must have the pieces for so many players."""
    given: Any = components if isinstance(components, list | tuple) else [components]
    if not 1 <= len(given) <= MAX_COMPONENT_SETS:
        raise InkError(f"a list of components has from 1 to {MAX_COMPONENT_SETS:,} sets, not {len(given):,}")
    sets = [load_components(each) for each in given]
    for each in sets:
        each.cards_for(players)
    return sets


def index_of(components: Components, *lists: Sequence[Components]) -> int:
    """Its place in the first of these lists that has it."""
    wanted = components.fingerprint
    return next(index for sets in lists for index, each in enumerate(sets) if each.fingerprint == wanted)


@kernel
def drawn_set(seed: int, count: int) -> int:
    """Which of `count` sets the game of `seed` is dealt from."""
    return below(mix(seed, streams.COMPONENTS), count)


def deal_from(
    sets: Sequence[Components], batch: Batch, seeds: NDArray[np.int64], rows: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Deal each of `rows` from the set that its seed draws, and return the indices of those sets."""
    drawn = np.array([drawn_set(seed, len(sets)) for seed in seeds.tolist()], np.int64)
    with batch.lock:
        for index in np.unique(drawn):
            batch.components = sets[index]
            batch.deal(seeds[drawn == index], rows[drawn == index])
        batch.components = sets[0]
    return drawn

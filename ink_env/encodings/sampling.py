"""Choosing uniformly among the actions that dense masks mark."""

import numpy as np

from ink_env._compile.jit import inlined_kernel, kernel
from ink_env._compile.structs import Array
from ink_env.core.chance import below, mix

_SCANNED = 128  # actions of a mask at a time; their count must fit a byte


@inlined_kernel
def _marked_in_block(mask: Array, start: int) -> int:
    count = np.uint8(0)  # a sum in bytes becomes a few vector instructions
    for action in range(np.uint64(start), np.uint64(min(start + _SCANNED, len(mask)))):
        count = np.uint8(count + mask[action])
    return np.int64(count)  # type: ignore[return-value]


@kernel
def sample_masks(streams: Array, masks: Array, actions: Array) -> None:
    """`masks` are bytes, and each marks an action. Each stream moves on by one."""
    for row in range(len(masks)):
        mask, count = masks[row], 0
        for start in range(0, len(mask), _SCANNED):
            count += _marked_in_block(mask, start)
        streams[row] += 1
        skipped, action = below(mix(streams[row], 0), count), 0
        while skipped >= _marked_in_block(mask, action):
            skipped -= _marked_in_block(mask, action)
            action += _SCANNED
        while skipped >= mask[action]:
            skipped -= mask[action]
            action += 1
        actions[row] = action

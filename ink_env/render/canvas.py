"""A picture that is drawn straight into an array.

Pillow keeps four bytes for each pixel of an RGB image, and takes longer to hand those over as an array than
a whole frame takes here. The blending is Pillow's, so both give the same pixels.
"""

import weakref

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array

# Each sprite as an RGBA array, for as long as the sprite lives. An image cannot be a key, so its id is.
_arrays: dict[tuple[int, str | None], Array] = {}


class Canvas:
    """`pixels` is contiguous, has the shape (height, width, 3), and is drawn on in place."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self.pixels, self._rows = pixels, pixels.reshape(len(pixels), -1)

    def paste(self, source: Image.Image | str, corner: tuple[int, int], mask: Image.Image) -> None:
        """As `Image.paste`, of an RGBA sprite that is its own mask, or of a colour through a mask."""
        key = id(mask), source if isinstance(source, str) else None
        if key not in _arrays:
            sprite = mask
            if isinstance(source, str):
                sprite = Image.new("RGBA", mask.size, source)
                sprite.putalpha(mask)
            _arrays[key] = np.array(sprite).reshape(mask.height, 4 * mask.width)
            weakref.finalize(mask, _arrays.pop, key, None)
        _blend(self._rows, _arrays[key], *corner)


@kernel
def _blend(rows: Array, sprite: Array, left: int, top: int) -> None:
    """What lies beyond the canvas is left out."""
    first, last = max(-left, 0), min(sprite.shape[1] // 4, rows.shape[1] // 3 - left)
    for line in range(max(-top, 0), min(len(sprite), len(rows) - top)):
        under, over = rows[top + line, 3 * (left + first) :], sprite[line, 4 * first :]
        for pixel in range(last - first):
            alpha = over[np.uint64(4 * pixel + 3)]
            for channel in range(3):
                at = np.uint64(3 * pixel + channel)
                mixed = np.uint16(
                    under[at] * (255 - alpha) + over[np.uint64(4 * pixel + channel)] * alpha + 128
                )
                under[at] = np.uint16(mixed + (mixed >> 8)) >> 8

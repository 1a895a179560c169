"""The rotations, flips and colour shifts of a grid observation and its actions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env.checks.numbers import whole_number
from ink_env.core.cells import ORIENTATION_COUNT, ORIENTATIONS
from ink_env.encodings.grid import layout
from ink_env.encodings.grid.actions import ACTION_PLANES, EXTENTS, OTHER_ACTIONS
from ink_env.pieces import COLOUR_COUNT, COLOURS


class Symmetry:
    """The painting laid in `orientation`, as a tile would be, with each colour `shift` further along PBGYR.

    The tiles on offer and in hand keep their orientation. Each method takes any number of leading axes.
    """

    def __init__(self, window: int, orientation: int = 0, shift: int = 0) -> None:
        self.window = window
        self.orientation = whole_number(orientation, "orientation", 0, ORIENTATION_COUNT - 1)
        self.shift = whole_number(shift, "shift", 0, COLOUR_COUNT - 1)
        planes = self._sources(
            layout.PLANES, [(2, 2) if name == "site" else (1, 1) for name in layout.PLANES]
        )
        self._planes = planes.ravel()
        self._offers, self._vector = self._columns(layout.OFFER_FEATURES), self._columns(layout.VECTOR)
        spatial = self._sources(ACTION_PLANES, EXTENTS).ravel()
        self._masks = np.concatenate([spatial, len(spatial) + np.arange(len(OTHER_ACTIONS))])
        self._actions = np.argsort(self._masks)

    def observation(self, observation: Mapping[str, Any]) -> dict[str, Any]:
        """The observation of the changed game. A painting of odd extent may lie one square off centre."""
        planes = observation["planes"]
        return {
            "offers": observation["offers"][..., self._offers],
            "planes": planes.reshape(*planes.shape[:-3], -1)[..., self._planes].reshape(planes.shape),
            "vector": observation["vector"][..., self._vector],
        }

    def mask(self, mask: Any) -> Any:
        """A mask, or any array with an entry for each action on its last axis, for the changed game."""
        return mask[..., self._masks]

    def action(self, action: ArrayLike) -> NDArray[np.int64]:
        """The action that makes the same move in the changed game."""
        return self._actions[np.asarray(action)]

    def _renamed(self, name: str) -> str:
        corners = ORIENTATIONS[self.orientation].tolist()
        verb, _, operand = name.partition(" ")
        if name[-1] in COLOURS and name[-2] in ". ":
            return name[:-1] + COLOURS[(COLOURS.index(name[-1]) + self.shift) % COLOUR_COUNT]
        if name in layout.CORNERS:
            return layout.CORNERS[corners.index(layout.CORNERS.index(name))]
        if verb == "place":
            return f"place {ORIENTATIONS.tolist().index(ORIENTATIONS[int(operand)][corners].tolist())}"
        if verb == "cover" and corners[0] ^ corners[1] == 2:  # rows become columns
            return "cover down" if operand == "right" else "cover right"
        return name

    def _columns(self, names: Sequence[str]) -> NDArray[np.int64]:
        """For each name, where its value comes from."""
        return np.argsort([names.index(self._renamed(name)) for name in names])

    def _sources(self, names: Sequence[str], extents: Sequence[tuple[int, int]]) -> NDArray[np.int64]:
        """For each plane and square, the number of the one that it comes from."""
        size = self.window
        sources = np.empty((len(names), size, size), np.int64)
        for plane, source in enumerate(self._columns(names)):
            squares = source * size * size + np.arange(size * size).reshape(size, size)
            height, width = extents[source]
            fits = np.zeros((size, size), np.bool_)
            fits[: size + 1 - height, : size + 1 - width] = True
            laid = self._laid(squares[: size + 1 - height, : size + 1 - width])
            # The squares at which the rectangle does not fit are always 0, and only change places.
            spare = np.ones((size, size), np.bool_)
            spare[: laid.shape[0], : laid.shape[1]] = False
            sources[plane][~spare], sources[plane][spare] = laid.ravel(), squares[~fits]
        return sources

    def _laid(self, squares: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.rot90(np.fliplr(squares) if self.orientation >= 4 else squares, -self.orientation)

"""The encoding of `InkGrid-v0` and `InkMini-v0`."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from ink_env.batch import Batch, Players
from ink_env.checks.numbers import whole_number, whole_numbers
from ink_env.encodings.base import NO_MOVE, Allocate, Encoding, Legal, Numbers, listed_by
from ink_env.encodings.grid import layout
from ink_env.encodings.grid.actions import (
    ACTION_PLANES,
    OTHER_ACTIONS,
    list_rows,
    mask_rows,
    pair_rows,
    sample_rows,
    translate_row,
    translate_rows,
)
from ink_env.encodings.grid.observation import (
    DECIDER,
    count_cell_rows,
    observe_rows,
    observe_sparse_rows,
    show_row,
)
from ink_env.encodings.grid.symmetry import Symmetry
from ink_env.encodings.grid.window import MAX_WINDOW, MIN_WINDOW

DEFAULT_WINDOW = 16


class GridEncoding(Encoding):
    """The encoding of `InkGrid-v0`: the painting as planes, with the actions on the same squares.

    `window` is the number of squares along each side of a plane, from 6 to 64.

    An observation is a dict of float32 arrays, with values from 0 to 1: `planes` (PLANES, window, window),
    `offers` (OFFERS, OFFER_FEATURES) and `vector` (VECTOR,). The names in capitals are attributes that list
    what lies along each axis.

    Action `(plane * window + row) * window + column` is a move of `ACTION_PLANES`, and `OTHER_ACTIONS`
    follow.
    """

    name = "grid"
    window: int
    PLANES, OFFERS, OFFER_FEATURES, VECTOR = (
        layout.PLANES,
        layout.OFFERS,
        layout.OFFER_FEATURES,
        layout.VECTOR,
    )
    ACTION_PLANES, OTHER_ACTIONS = ACTION_PLANES, OTHER_ACTIONS

    def __init__(self, window: int = DEFAULT_WINDOW) -> None:
        self.window = whole_number(window, "window", MIN_WINDOW, MAX_WINDOW)
        spatial = len(ACTION_PLANES) * self.window**2
        self.action_count = spatial + len(OTHER_ACTIONS)
        self.ended_mask = np.arange(self.action_count) == spatial + OTHER_ACTIONS.index("pass")
        self._shapes = {
            "offers": (len(self.OFFERS), len(self.OFFER_FEATURES)),
            "planes": (len(self.PLANES), self.window, self.window),
            "vector": (len(self.VECTOR),),
        }

    def observation_space(self, players: int = 1) -> spaces.Space[Any]:
        return spaces.Dict(
            {name: spaces.Box(0, 1, shape, np.float32) for name, shape in self._shapes.items()}
        )

    def observe(
        self, batch: Batch, player: Players = None, allocate: Allocate = np.empty
    ) -> dict[str, NDArray[np.float32]]:
        """Return a dict of arrays in the shapes above, each with a first axis for the N games of `batch`.

        `player` and `allocate` are as in `Encoding.observe`.
        """
        seen = {name: allocate((len(batch), *shape), np.float32) for name, shape in self._shapes.items()}
        batch.run(observe_rows, (batch.observers(player), *seen.values()))
        return seen

    def observe_sparse(
        self, batch: Batch, player: Players = None, allocate: Allocate = np.empty
    ) -> dict[str, NDArray[Any]]:
        """Return the same observations as `observe`, with the planes listed for the squares that hold a cell.

        That takes about a third of the memory. `player` is who looks at each game of `batch`, and by default
        whoever decides. `allocate` makes the large arrays, as `np.empty` does. For N games that have M such
        squares in all, the result has these arrays:

        | key | shape | holds |
        |---|---|---|
        | `cells` | (M, PLANES) | the value of each plane on each of the squares |
        | `games`, `squares` | (M,) | each square's game, ascending, and its `row * window + column` |
        | `sites` | (N, window, window) | the plane `site`, as flags |
        | `offers`, `vector` | as in `observe` | the same as there |
        """
        with batch.lock:
            count, players, sizes = len(batch), batch.observers(player), np.empty(len(batch), np.int64)
            batch.run(count_cell_rows, (players, sizes), self.window)
            games, sites = np.arange(count).repeat(sizes), np.zeros((count, self.window**2), np.bool_)
            room = 1 << len(games).bit_length()  # so that `allocate` meets few sizes, and can recycle them
            cells = allocate((room, len(self.PLANES)), np.float32)[: len(games)]
            squares = np.empty(len(games), np.int64)
            seen = {name: allocate((count, *self._shapes[name]), np.float32) for name in ("offers", "vector")}
            sliced = players, sizes.cumsum() - sizes, sites, *seen.values()
            batch.run(observe_sparse_rows, sliced, squares, cells, self.window)
        listed = {"cells": cells, "games": games, "squares": squares}
        return listed | seen | {"sites": sites.reshape(count, self.window, self.window)}

    def sparse_space(self, games: int) -> spaces.Dict:
        """Return the space of what `observe_sparse` gives for a batch of so many `games`."""
        listed: dict[str, spaces.Space[Any]] = {
            "cells": spaces.Box(0, 1, (len(self.PLANES),), np.float32),
            "games": spaces.Discrete(games),
            "squares": spaces.Discrete(self.window**2),
        }
        parts: dict[str, Any] = {name: spaces.Sequence(space, stack=True) for name, space in listed.items()}
        parts["sites"] = spaces.MultiBinary((games, self.window, self.window))
        for name in ("offers", "vector"):
            parts[name] = spaces.Box(0, 1, (games, *self._shapes[name]), np.float32)
        return spaces.Dict(parts)

    def legal_actions(self, batch: Batch) -> Legal:
        """Return the actions that the masks of `batch` mark, as ascending lists, without making the masks."""
        with batch.lock:
            return listed_by(partial(list_rows, batch.tables, batch.seats, self.window), len(batch), np.int64)

    def legal_moves(self, batch: Batch) -> Numbers:
        """Return the move of each action that `legal_actions` lists for `batch`, in the same order.

        The `pass` of a game that is over has NO_MOVE.
        """
        with batch.lock:
            actions, offsets = self.legal_actions(batch)
            moves = np.full(len(actions), NO_MOVE)
            batch.run(pair_rows, (offsets[:-1], offsets[1:]), actions, moves, self.window)
        return moves

    def action_masks(self, batch: Batch, allocate: Allocate = np.empty) -> NDArray[np.bool_]:
        masks = allocate((len(batch), self.action_count), np.bool_)
        batch.run(mask_rows, (masks,), self.window)
        return masks

    def _sample(self, batch: Batch, streams: Numbers, actions: Numbers) -> None:
        batch.run(sample_rows, (streams, actions), self.window)

    def to_moves(self, batch: Batch, actions: ArrayLike) -> Numbers:
        return self._translate(batch, actions, to_moves=True)

    def to_actions(self, batch: Batch, moves: ArrayLike) -> Numbers:
        return self._translate(batch, moves, to_moves=False)

    def _move_in_row(self, batch: Batch, row: int, action: int) -> int:
        return translate_row(batch.tables, batch.seats, row, action, self.window, True)

    def _show_row(self, batch: Batch, row: int, player: int | None) -> tuple[Any, NDArray[np.int8]]:
        seen = {name: np.empty(shape, np.float32) for name, shape in self._shapes.items()}
        mask, observer = np.empty(self.action_count, np.int8), DECIDER if player is None else player
        offers, planes, vector = seen.values()
        show_row(batch.tables, batch.seats, row, observer, offers, planes, vector, mask)
        return seen, mask

    def symmetry(self, orientation: int = 0, shift: int = 0) -> Symmetry:
        """Return a symmetry of the game, which transforms observations, masks and actions alike.

        `orientation` turns or flips the painting, from 0 to 7 as for a tile. `shift` moves each colour on by
        so many places, from 0 to 4.
        """
        return Symmetry(self.window, orientation, shift)

    def _translate(self, batch: Batch, numbers: ArrayLike, to_moves: bool) -> Numbers:
        found = np.empty(len(batch), np.int64)
        batch.run(
            translate_rows, (whole_numbers(numbers, len(batch), "actions"), found), self.window, to_moves
        )
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return GridEncoding, (self.window,)

    def __str__(self) -> str:
        return f"the grid encoding with a window of {self.window}"


def sparse_game(seen: dict[str, NDArray[Any]], game: int) -> dict[str, NDArray[Any]]:
    """One game of some sparse observations, as a batch of its own."""
    start, stop = seen["games"].searchsorted((game, game + 1))
    listed = {name: seen[name][start:stop] for name in ("cells", "squares")}
    rest = {name: seen[name][game : game + 1] for name in ("offers", "vector", "sites")}
    return listed | rest | {"games": np.zeros(stop - start, np.int64)}

"""The space of observations, and their fields by name."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env import pieces
from ink_env.core.observe import BIT_FIELDS, FACE_FIELDS, observation_bytes, observation_dtype
from ink_env.encodings.flat import FlatEncoding

__all__ = ["observation_space", "unpack"]


def observation_space(players: int = 1) -> Any:
    """Return the space of flat observations for so many `players`. It does not depend on the components."""
    return FlatEncoding().observation_space(players)


def as_records(observations: ArrayLike) -> NDArray[Any]:
    """Observations of shape (..., size) as records of shape (...)."""
    observed, players = observation_bytes(observations)
    return observed.view(observation_dtype(players))[..., 0]


def unpack(observations: ArrayLike) -> dict[str, NDArray[Any]]:
    """Return the fields of `observations`, which is one flat observation or an array of them, as new arrays.

    Each cell is one byte, its **cell code**. A tile is four codes in reading order, and 0 is no cell.

    | bits | meaning |
    |---|---|
    | 0–2 | colour: 1 to 5 for P, B, G, Y, R |
    | 3 | covered by a bottle or token |
    | 4–6 | 0 plain, 1 spot, 2 X or XX token, 3 to 7 an objective's number |
    | 7 | a bridge leads to the opposite corner |

    These are the shapes for one observation. A field without one is a single number.

    | field | shape | meaning |
    |---|---|---|
    | `phase` | | the decision at hand, as below |
    | `effect` | | the bonus on offer, or waiting for `fill` to end; 0 for none |
    | `effects` | 4 | the bonuses under 4 to 7, numbered from 1 in the order of the rules' table |
    | `observer`, `player`, `mover` | | who sees this, who decides, and whose turn it is |
    | `player_count`, `winners` | | `winners` has a bit for each player |
    | `turn`, `last_turn` | | the round, and the level's number of turns (40 at a table) |
    | `hand`, `wheel` | 4; 6 × 4 | the tile in hand, and those on the quills |
    | `bag`, `bag_count` | 250 × 4 | the tiles that have not appeared, sorted |
    | `x_unseen`, `xx_unseen` | 5 | the tokens that have not appeared, by colour |
    | `tokens_drawn` | | how far the queue has gone |
    | `token_colour`, `token_crosses` | | the token in hand, with 1 for X and 2 for XX |
    | `squares`, `number_tokens`, `spot_tokens` | 5; 5; | the supplies, by colour and by number |
    | `paying`, `unfilled` | ; 32 × 4 | in `fill`: the reserve (0 palette, 1 wild), and the spots on offer |
    | `bottle_moves`, `lifted` | | in `move_bottles`: the moves made, and the cell of the lifted bottle |
    | `sumi_inkwell`, `sumi_colour` | | her quill, and her last colour |
    | `sumi_corner` | | the corner that she marked, from 1; 0 if she discarded |

    The phases are 0 get a tile, 1 the same after crossing, 2 lay a token, 3 place, 4 complete, 5 fill,
    6 bonus, 7 drop and 8 over.

    A seat's fields have one more axis, for the observer's seat and then the others in order of play.

    | field | shape for a seat | meaning |
    |---|---|---|
    | `inkwell` | | 0 for START, or the quill |
    | `palette`, `bottles`, `black_bottles` | 2; 2; | two colours; palette and wild reserves; black placed |
    | `cells`, `tile_count` | 32 × 4 | the painting's tiles, as they lie |
    | `rows`, `columns` | 32 | each tile's top-left cell; the first tile is at 64, 64 |
    | `pinned` | 32 | whether the tile shares a token with another |
    | `reserved`, `reserved_count` | 24 × 4 | the reserved tiles, oldest first |
    """
    records = as_records(observations)
    fields = {}
    for source in (records, records["seats"]):
        for name in source.dtype.names or ():
            if name != "seats":
                fields[name] = _unpacked(name, source[name], source.shape)
    return fields


def _unpacked(name: str, values: NDArray[Any], leading: tuple[int, ...]) -> NDArray[Any]:
    if name == "cells":
        return values.reshape(*leading, pieces.MAX_TILES, 4).copy()
    if name not in (*FACE_FIELDS, *BIT_FIELDS):
        return values.astype(np.int16)
    codes = values[..., None].copy().view(np.uint8)
    if name in FACE_FIELDS:
        return codes
    bits = np.unpackbits(codes, axis=-1, bitorder="little").view(np.bool_)
    return bits if name == "pinned" else bits.reshape(*leading, pieces.MAX_TILES, 4)

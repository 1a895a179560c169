"""Value networks and their calibration files, as releases 0.1.0 and 0.2.0 stored them."""

from collections.abc import Mapping
from importlib import import_module
from math import prod
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Link = TypeVar("Link")


def with_header(network: NDArray[np.float32]) -> NDArray[np.float32]:
    """A flat network from a pickle. Those of 0.1.0 have no header, and end in padding."""
    today = import_module("ink_agents.players.value_net.network")  # of a higher layer
    shapes = today.Architecture().shapes
    ends = np.cumsum([prod(shape) for shape in shapes.values()])
    if len(network) != ends[-2] + today.LANES:
        return network
    parts = zip(shapes, np.split(network, ends), strict=False)
    return today.flatten({name: part.reshape(shapes[name]) for name, part in parts})


def upgraded_links(links: Mapping[str, Link], file_format: int, design: int) -> Mapping[str, Link]:
    """In format 1, a network of design 1 had a search of its own, and two links were fitted to that."""
    return {name: link for name, link in links.items() if name == "value" or file_format > 1 or design > 1}

"""Value networks, as release 0.1.0 pickled them."""

from importlib import import_module
from math import prod

import numpy as np
from numpy.typing import NDArray


def with_header(network: NDArray[np.float32]) -> NDArray[np.float32]:
    """A flat network from a pickle. Those of 0.1.0 have no header, and end in padding."""
    today = import_module("ink_agents.players.value_net.network")  # of a higher layer
    shapes = today.Architecture().shapes
    ends = np.cumsum([prod(shape) for shape in shapes.values()])
    if len(network) != ends[-2] + today.LANES:
        return network
    parts = zip(shapes, np.split(network, ends), strict=False)
    return today.flatten({name: part.reshape(shapes[name]) for name, part in parts})

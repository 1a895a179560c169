"""Value networks as release 0.1.0 pickled them."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from ink_agents.algorithms.value.network.network import LANES, Architecture, flatten


def with_header(network: NDArray[np.float32]) -> NDArray[np.float32]:
    """A flat network from a pickle. Those of 0.1.0 have no header, and end in padding."""
    shapes = Architecture().shapes
    ends = np.cumsum([prod(shape) for shape in shapes.values()])
    if len(network) != ends[-2] + LANES:
        return network
    parts = zip(shapes, np.split(network, ends), strict=False)
    return flatten({name: part.reshape(shapes[name]) for name, part in parts})

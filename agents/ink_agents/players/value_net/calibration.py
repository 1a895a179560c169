"""Links from the network's log-odds to an agent's true chance of winning a solo game.

A link is Platt scaling whose slope and intercept depend on the turns left, since a player that is stronger
than the network expects gains a little in every turn. `scripts/calibrate.py` fits the links, and stores them
beside the weights.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from ink_agents.players.value_net.estimates import Estimates, Floats, sigmoid
from ink_agents.players.value_net.evaluator import CERTAIN
from ink_env import InkError
from ink_env._checks.messages import show
from ink_env._checks.numbers import version
from ink_env._io.files import read_text, write_atomic
from ink_env.kernels import Array

FORMAT = 1
# From the network's estimate to the chance of `value` and of `champion`, and from an appraisal to the latter.
LINKS = ("value", "champion", "appraisal")
IDENTITY = (1.0, 0.0, 0.0, 0.0, 0.0)
LARGEST_COEFFICIENT = 100


@dataclass(frozen=True)
class Calibration:
    """The coefficients of each link that has been fitted."""

    links: Mapping[str, tuple[float, ...]]

    def chances(self, link: str, estimates: Estimates) -> Floats:
        """A chance for each estimate. At a table, or without that link, it is the network's own."""
        coefficients = self.links.get(link, IDENTITY) if estimates.players == 1 else IDENTITY
        chances = sigmoid(terms_of(estimates) @ coefficients)
        return np.where(np.abs(estimates.logits) >= CERTAIN, estimates.logits > 0, chances)


def terms_of(estimates: Estimates) -> Floats:
    """Shape (..., 5): what a link's coefficients multiply."""
    logits, time = estimates.logits, np.sqrt(estimates.turns_left / 10)
    return np.stack(np.broadcast_arrays(logits, logits * time, 1.0, time, time**2), axis=-1)


def calibration_file(weights: Path) -> Path:
    return weights.with_suffix(".calibration.json")


def read_calibration(weights: Path | None, network: Array) -> Calibration:
    """The links beside a weights file. Those of another network, as after more training, do not count."""
    if weights is None or not (path := calibration_file(weights)).exists():
        return Calibration({})
    text = read_text(path)
    try:
        table = dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        raise InkError(f"{path}: this is not a JSON object; delete the file, or calibrate again") from None
    stored = _checked(table, str(path))
    links = {link: stored[link] for link in LINKS if link in table}
    return Calibration(links if stored["network"] == _digest(network) else {})


def _checked(table: dict[str, Any], source: str) -> dict[str, Any]:
    from pydantic import BaseModel, PlainValidator  # slow to import

    from ink_env._io.schemas import short_text, sized, validated

    Link = Annotated[
        tuple[Annotated[float, PlainValidator(_coefficient)], ...], sized(len(IDENTITY), len(IDENTITY))
    ]

    class Stored(BaseModel):
        format: Annotated[int, PlainValidator(version(FORMAT))]
        network: Annotated[str, PlainValidator(short_text)]
        value: Link = IDENTITY
        champion: Link = IDENTITY
        appraisal: Link = IDENTITY

    return vars(validated(Stored, table, source))


def write_calibration(weights: Path, network: Array, calibration: Calibration) -> Path:
    path, stored = calibration_file(weights), {"format": FORMAT, "network": _digest(network)}
    write_atomic(path, json.dumps(stored | dict(calibration.links), indent=2) + "\n")
    return path


def _coefficient(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= LARGEST_COEFFICIENT:
        raise InkError(f"must be a number within {LARGEST_COEFFICIENT} of 0, not {show(value)}")
    return float(value)


def _digest(network: Array) -> str:
    return hashlib.sha256(network.astype("<f4").tobytes()).hexdigest()[:16]

"""Links from the network's log-odds to an agent's true chance of winning a solo game.

A link is Platt scaling whose slope and intercept depend on the turns left, since a player that is stronger
than the network expects gains a little in every turn. So does one with richer tiles, which the network cannot
see in the bag. `ink calibrate` fits the links, and stores them beside the weights.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from ink_agents.algorithms.value.network.estimates import Estimates, Floats, sigmoid
from ink_agents.algorithms.value.network.evaluator import CERTAIN
from ink_agents.algorithms.value.network.traits import (
    Scope,
    Traits,
    has_own_bag,
    is_within,
    scope_of,
    traits_of,
    traits_of_set,
)
from ink_env import LEVELS, Batch, InkError, load_components
from ink_env.checks.messages import show
from ink_env.checks.numbers import version
from ink_env.kernels import Array
from ink_env.storage.files import read_text, write_atomic

FORMAT = 2
# From the network's estimate to the chance of `value` and of `champion`, and from an appraisal to the latter.
LINKS = ("value", "champion", "appraisal")
TILE_TRAITS = ("spots a tile", "objectives a tile", "mean objective", "joins a tile")
TERMS, TERMS_OF_FORMAT_1 = 11, 5
IDENTITY = (1.0,) + (0.0,) * (TERMS - 1)
LARGEST_COEFFICIENT = 100
LARGEST_TRAIT = 1000
MOST_FITS = 50


@dataclass(frozen=True)
class Fit:
    """The coefficients of some links, and the games that they were checked on."""

    scope: Scope
    links: Mapping[str, tuple[float, ...]]


@dataclass(frozen=True)
class Calibration:
    """A game takes its link from the first fit that covers it."""

    fits: tuple[Fit, ...] = ()

    @property
    def links(self) -> set[str]:
        """The names of those that have been fitted to any games."""
        return {link for fit in self.fits for link in fit.links}

    def is_checked(self, link: str, batch: Batch, row: int = 0) -> bool:
        """Whether the chances of this game may be stated."""
        return self._link(link, batch, row) is not None and has_own_bag(batch, row)

    def chances(self, link: str, estimates: Estimates, batch: Batch) -> Floats:
        """A chance for each estimate of `batch`. Where no link is checked, it is the network's own."""
        rows = range(len(batch))
        links = np.reshape([self._link(link, batch, row) or IDENTITY for row in rows], (-1, TERMS))
        departures = np.reshape([departures_of(traits_of(batch, row)) for row in rows], (-1, _DEPARTURES))
        terms = terms_of(estimates, departures[estimates.rows])
        return chances_of(terms, links[estimates.rows])

    def _link(self, link: str, batch: Batch, row: int) -> tuple[float, ...] | None:
        covering = (fit.links.get(link) for fit in self.fits if is_within(traits_of(batch, row), fit.scope))
        return next(filter(None, covering), None) if batch.players == 1 else None


_DEPARTURES = 1 + len(TILE_TRAITS)


def departures_of(traits: Traits) -> list[float]:
    """From the standard game: in bottles, as a share of its own, and in each of the TILE_TRAITS."""
    standard = load_components()
    usual = traits_of_set(standard, 1)
    bottles = (traits["palette bottles"] + traits["wild bottles"]) / standard.bottles - 1
    return [bottles, *(traits[name] - usual[name] for name in TILE_TRAITS)]


def terms_of(estimates: Estimates, departures: Floats) -> Floats:
    """Shape (..., TERMS): what a link's coefficients multiply. `departures` has the shape (..., 5)."""
    logits, time = estimates.logits, np.sqrt(estimates.turns_left / 10)
    bottles, *tiles = np.moveaxis(departures, -1, 0)
    # The tiles of the next turns are in sight, so the bag counts for little until many turns are left.
    changes = (bottles, bottles * logits, *(each * time for each in tiles))
    terms: tuple[Any, ...] = (
        logits,
        logits * time,
        1.0,
        time,
        time**2,
        *(change * time for change in changes),
    )
    return np.stack(np.broadcast_arrays(*terms), axis=-1)


def chances_of(terms: Floats, coefficients: Floats) -> Floats:
    logits = terms[..., 0]
    return np.where(np.abs(logits) >= CERTAIN, logits > 0, sigmoid((terms * coefficients).sum(axis=-1)))


def calibration_file(weights: Path) -> Path:
    return weights.with_suffix(".calibration.json")


def read_calibration(weights: Path | None, network: Array) -> Calibration:
    """The links beside a weights file. Those of another network, as after more training, do not count."""
    if weights is None or not (path := calibration_file(weights)).exists():
        return Calibration()
    text = read_text(path)
    try:
        table = dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        raise InkError(f"{path}: this is not a JSON object; delete the file, or calibrate again") from None
    digest, fits = _checked(table, str(path))
    return Calibration(fits if digest == _digest(network) else ())


def _checked(table: dict[str, Any], source: str) -> tuple[str, tuple[Fit, ...]]:
    from pydantic import BaseModel, Field, PlainValidator  # slow to import

    from ink_env.storage.schemas import short_text, sized, validated

    Coefficients = tuple[Annotated[float, PlainValidator(_coefficient)], ...]
    Link = Annotated[Coefficients, sized(TERMS, TERMS)]
    ShortLink = Annotated[Coefficients, sized(TERMS_OF_FORMAT_1, TERMS_OF_FORMAT_1)]
    Bound = Annotated[float, Field(ge=0, le=LARGEST_TRAIT)]

    class StoredFit(BaseModel):
        scope: dict[str, tuple[Bound, Bound]]
        links: dict[str, Link]

    class Stored(BaseModel):
        format: Annotated[int, PlainValidator(version(FORMAT))]
        network: Annotated[str, PlainValidator(short_text)]
        fits: Annotated[tuple[StoredFit, ...], sized(0, MOST_FITS)] = ()
        value: ShortLink = ()
        champion: ShortLink = ()
        appraisal: ShortLink = ()

    stored = validated(Stored, table, source)
    if stored.format > 1:
        return stored.network, tuple(Fit(fit.scope, fit.links) for fit in stored.fits)
    # Format 1 had one fit, for the standard game at the five levels.
    scope = scope_of(traits_of_set(load_components(), turns) for turns in LEVELS.values())
    links = {link: getattr(stored, link) + IDENTITY[TERMS_OF_FORMAT_1:] for link in LINKS if link in table}
    return stored.network, (Fit(scope, links),)


def write_calibration(weights: Path, network: Array, calibration: Calibration) -> Path:
    path, fits = calibration_file(weights), [asdict(fit) for fit in calibration.fits[:MOST_FITS]]
    write_atomic(path, json.dumps({"format": FORMAT, "network": _digest(network), "fits": fits}) + "\n")
    return path


def _coefficient(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= LARGEST_COEFFICIENT:
        raise InkError(f"must be a number within {LARGEST_COEFFICIENT} of 0, not {show(value)}")
    return float(value)


def _digest(network: Array) -> str:
    return hashlib.sha256(network.astype("<f4").tobytes()).hexdigest()[:16]

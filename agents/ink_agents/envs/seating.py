"""Who sits where, for the environments in which one learner plays agents."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_agents.loading import as_agent
from ink_agents.players.base import Agent, note_components
from ink_env import Components, InkError, streams
from ink_env._checks.numbers import whole_number
from ink_env.encodings import Encoding, make_encoding
from ink_env.pieces import MAX_PLAYERS
from ink_env.seeds import derive

Opponents: TypeAlias = str | Agent | Sequence[str | Agent]


def load_opponents(opponents: Any, components: Components, seats: int | None = None) -> list[Agent]:
    """The agents, of which there must be as many as `seats` if that is given."""
    given = opponents if isinstance(opponents, list | tuple) else [opponents]
    if not 1 <= len(given) < MAX_PLAYERS:
        raise InkError(f"a learner has from 1 to {MAX_PLAYERS - 1} opponents, not {len(given)}")
    if seats not in (None, len(given)):
        raise InkError(f"this table has {seats} seats for opponents, not {len(given)}")
    agents = [as_agent(opponent) for opponent in given]  # a user's agent is shown only redrawn games
    for agent in agents:
        note_components(agent, components)
    return agents


def check_seat(seat: object, players: int) -> int | None:
    return None if seat is None else whole_number(seat, "seat", 0, players - 1)


def check_encoding(encoding: str | Encoding) -> Encoding:
    made = make_encoding(encoding)
    if not made.decides_every_move:
        raise InkError(f"against agents, the learner makes all its own moves, so {made} does not fit")
    return made


def seats_and_keys(
    seeds: ArrayLike, players: int, seat: int | None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For the episode of each seed: the learner's seat, and the key of its opponents' chance."""
    drawn = derive(seeds, streams.SEAT) % players
    return drawn if seat is None else np.full_like(drawn, seat), derive(seeds, streams.OPPONENTS)


def illegal_choice(opponent: Agent, action: int) -> InkError:
    return InkError(f"the opponent {opponent.name!r} chose the illegal action {action}")

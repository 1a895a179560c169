"""What a published figure refers to: a named set of deals, and a track."""

import sys
from typing import Any

from ink_agents.players.base import Agent
from ink_env import Components, InkError
from ink_env.limits import MAX_BATCH
from ink_env.messages import show, suggest
from ink_env.seeds import TRAINING_START, VALIDATION_START, check_seed

# Frozen: a test pins the deals of each. Other deals get another name.
DEAL_SETS = {
    "test-v1": range(2_000),
    "quick-v1": range(200),
    "large-v1": range(20_000),
}
DEFAULT_DEALS = "test-v1"
TRACKS = ("observation", "features", "search")
_TRACK_OF_CLASS = {"RandomAgent": "observation", "ChampionAgent": "search"}


def check_games(games: object, most: int = MAX_BATCH) -> int:
    if isinstance(games, bool) or not hasattr(games, "__index__") or not 1 <= games.__index__() <= most:
        raise InkError(f"the number of games must be a whole number from 1 to {most:,}, not {show(games)}")
    return int(games.__index__())


def choose_deals(name: str | None, seed: int | None, games: int | None) -> range:
    """The seeds of a named set, or `games` seeds from `seed`."""
    if name is not None:
        if seed is not None or games is not None:
            raise InkError("a named set of deals fixes the seed and the number of games; leave those out")
        if name not in DEAL_SETS:
            hint = suggest(name, DEAL_SETS)
            raise InkError(f"unknown set of deals {show(name)}{hint}; the sets are {', '.join(DEAL_SETS)}")
        return DEAL_SETS[name]
    default = DEAL_SETS[DEFAULT_DEALS]
    count = len(default) if games is None else check_games(games)
    first = default.start if seed is None else check_seed(seed, count)
    if first + count > VALIDATION_START:
        kind = "training" if first >= TRAINING_START else "validation"
        print(
            f"warning: these seeds reach into the {kind} range, so a trained agent may have met their deals. "
            f"Seeds below {VALIDATION_START} are held out.",
            file=sys.stderr,
        )
    return range(first, first + count)


def describe_deals(seeds: range, components: Components) -> dict[str, Any]:
    names = [name for name, deals in DEAL_SETS.items() if deals == seeds and components.is_standard]
    return {
        "name": names[0] if names else None,
        "first_seed": seeds.start,
        "games": len(seeds),
        "held_out": seeds.stop <= VALIDATION_START,
    }


def track_of(agent: Agent) -> str:
    """The track that the agent declares, or else the one for what it is given."""
    track = getattr(agent, "track", _TRACK_OF_CLASS.get(type(agent).__name__, "features"))
    if not isinstance(track, str) or track not in TRACKS:
        raise InkError(f"agent {show(agent.name)}: a track is one of {', '.join(TRACKS)}, not {show(track)}")
    return track

"""An episode as the learner of another environment would have met it."""

import dataclasses

import numpy as np

from ink_agents.datasets.steps import Episode
from ink_agents.datasets.teaching import teacher_values
from ink_agents.players.base import Agent
from ink_env import Batch
from ink_env.encodings import Encoding
from ink_env.encodings.base import NO_MOVE


def in_encoding(episode: Episode, encoding: Encoding, env: str, teacher: Agent | None) -> Episode | None:
    """The steps of `env`, as far as the first one for which it has no action. None if that is the very first.

    A step of the draft is a whole turn, with the sum of its rewards and without a probability.
    """
    positions = Batch.from_observations(episode.observations)
    actions = encoding.to_actions(positions, np.append(episode.actions, NO_MOVE))[:-1]
    # Step i runs from move bounds[i] up to move bounds[i + 1].
    bounds = np.flatnonzero(encoding.begins_a_step(positions) | positions.over)
    if len(bounds) < 2:
        return None
    actions = np.maximum.reduceat(actions[: bounds[-1]], bounds[:-1])
    count = int(np.argmax(np.append(actions, NO_MOVE) == NO_MOVE))
    if count == 0:
        return None
    bounds = bounds[: count + 1]
    seen, last = positions.copy(bounds), np.arange(count) == count - 1
    masks = encoding.action_masks(seen)
    return dataclasses.replace(
        episode,
        env=env,
        observations=encoding.observe(seen),
        masks=masks,
        teacher_values=None
        if teacher is None
        else teacher_values(teacher, positions.copy(bounds[:-1]), masks[:-1], encoding),
        actions=actions[:count],
        rewards=np.add.reduceat(episode.rewards[: bounds[-1]], bounds[:-1]),
        terminations=last & seen.over[-1],
        truncations=last & ~seen.over[-1],
        players=episode.players[bounds[:-1]],
        probabilities=episode.probabilities[:count]
        if encoding.decides_every_move
        else np.full(count, np.nan),
    )

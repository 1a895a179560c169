"""The games that links are fitted to, and the samples that each gives."""

import copy
import dataclasses
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ink_agents.algorithms.value.agent import ValueAgent
from ink_agents.algorithms.value.champion import DEFAULT_EFFORT, ChampionAgent
from ink_agents.algorithms.value.network.calibration import departures_of, terms_of
from ink_agents.algorithms.value.network.estimates import Estimates, Floats, of_actions, of_positions, sigmoid
from ink_agents.algorithms.value.network.traits import Traits, traits_of_set
from ink_agents.algorithms.value.search.lookahead import SEARCHING
from ink_agents.analysis.judge import Judge
from ink_agents.analysis.luck import LuckMeter, Numbers, has_revealed
from ink_env import LEVELS, Batch, Components, load_components, tile_sets
from ink_env.pieces import COLOURS, MAX_SOLO_TURNS
from ink_env.seeds import VALIDATION_START, derive

FIRST_SEED = VALIDATION_START + 10**9  # far beyond the deals that choose a checkpoint
GREEDY_GAMES = 3  # for each of the champion's, since they are quick
ROUNDS_OF_A_SET, ROUND_SEEDS = 8, 10**6  # greedy games show what a set's tiles are worth, which takes many
SAMPLED = 3  # one position or reveal in so many, since neighbours say much the same
FEWEST_BOTTLES = 4
BOTTLES_A_TURN = 2.4  # at Maestro
OTHER_SIZES, OTHER_SETS = "other turns and bottles", "other sets"


class Setting(NamedTuple):
    """What some games are dealt from. Links are checked in each `group` of settings."""

    number: int
    group: str
    components: Components
    turns: int

    @property
    def traits(self) -> Traits:
        return traits_of_set(self.components, self.turns)


class Sample(NamedTuple):
    """Estimates from one game, as a link's terms, and for each an unbiased measure of the true chance."""

    link: str
    group: str
    fold: int
    terms: Floats
    targets: Floats


def settings_of_set(components: Components, turns: Sequence[int], count: int) -> list[Setting]:
    lengths = {f"{each} turns": each for each in turns} or LEVELS
    groups = list(lengths) * count
    return [Setting(number, group, components, lengths[group]) for number, group in enumerate(groups[:count])]


def varied_settings(count: int) -> list[Setting]:
    """Half have the standard game at the five levels. The rest have other sizes, or sets like it."""
    standard, rng, settings = load_components(), random.Random(0), []
    for number in range(count):
        group, components, turns = list(LEVELS)[number % len(LEVELS)], standard, None
        kind = number // len(LEVELS) % 4
        if kind == 1:
            group, components = OTHER_SETS, _similar_set(rng)
        if kind == 3 or (kind == 1 and rng.random() < 0.2):
            # A quarter keep all their bottles. With more than it learned on, the network is far too hopeful.
            bottles = min(rng.randint(FEWEST_BOTTLES, standard.bottles * 5 // 4), standard.bottles)
            # Mostly close games, which show more of a link than those that are decided from the start.
            close = round(bottles / BOTTLES_A_TURN) + rng.randint(-1, 2)
            turns = min(close, MAX_SOLO_TURNS) if rng.random() < 0.85 else rng.randint(1, MAX_SOLO_TURNS)
            group, components = OTHER_SIZES, components.with_bottles(bottles)
        elif kind == 1:
            turns = rng.choice([10, 10, 10, 11, 11, 12, 13, 14])
        settings.append(Setting(number, group, components, turns or LEVELS[group]))
    return settings


def _similar_set(rng: random.Random) -> Components:
    """A generated set, perhaps with its designs or its tiles drawn anew, so that every trait varies."""
    generated = tile_sets.generate(rng.randrange(1 << 30), rng.choice(tile_sets.VARIATIONS))
    tiles, way = generated.tiles, rng.randrange(3)
    if way > 0:
        size = len(COLOURS) if way == 1 else 1
        parts = [tiles[start : start + size] for start in range(0, len(tiles), size)]
        tiles = sum(rng.choices(parts, k=round(len(parts) * rng.uniform(0.9, 1.1))), ())
    return load_components(dataclasses.replace(generated, tiles=tiles))


def samples_of(judge: Judge, setting: Setting) -> list[Sample]:
    """From one game of the champion, and a few that its network plays without a search."""
    agent, seed = copy.copy(judge.agent), FIRST_SEED + setting.number * (1 + GREEDY_GAMES)
    agent.effort = DEFAULT_EFFORT  # the chances are those of the champion as it plays, whoever appraises
    departures, fold = np.array(departures_of(setting.traits)), int(derive(FIRST_SEED, setting.number)) & 1
    return [
        Sample(link, setting.group, fold, terms_of(each, departures), targets)
        for link, each, targets in (*_searched(agent, setting, seed), *_greedy(agent, setting, seed + 1))
    ]


def _searched(agent: ChampionAgent, setting: Setting, seed: int) -> Iterator[tuple[str, Estimates, Floats]]:
    before, actions, after = _play(agent.decide, setting, seed)
    # The champion's games are few, so the luck of all later reveals is taken out of each target.
    luck, rows = np.zeros(len(actions)), np.flatnonzero(has_revealed(before, after))
    if len(rows):
        meter = LuckMeter(agent.network, SEARCHING, lambda estimates: sigmoid(estimates.logits))
        luck[rows] = meter.of_reveals(
            before.copy(rows), actions[rows], after.copy(rows), derive(seed, -1 - rows)
        )
    targets = after.winners[-1, 0] - luck[::-1].cumsum()[::-1]
    yield "champion", _own_estimates(agent, before, actions), np.tile(targets, 2)
    if len(rows := rows[setting.number % SAMPLED :: SAMPLED]):
        starts = before.copy(rows)
        yield "appraisal", agent.appraise(starts, agent.moves_alone(starts, actions[rows])), targets[rows]


def _greedy(agent: ChampionAgent, setting: Setting, first: int) -> Iterator[tuple[str, Estimates, Floats]]:
    rounds = ROUNDS_OF_A_SET if setting.group == OTHER_SETS else 1
    for number, game in product(range(rounds), range(GREEDY_GAMES)):
        seed = first + number * ROUND_SEEDS + game
        before, actions, after = _play(partial(ValueAgent.decide, agent), setting, seed)
        rows = np.arange(seed % SAMPLED % len(actions), len(actions), SAMPLED)
        targets = np.full(2 * len(rows), float(after.winners[-1, 0]))
        yield "value", _own_estimates(agent, before.copy(rows), actions[rows]), targets


def _play(
    decide: Callable[[Batch, Numbers], Numbers], setting: Setting, seed: int
) -> tuple[Batch, Numbers, Batch]:
    """Each move of one game, between the positions before and after it."""
    batch = Batch(1, seed=seed, components=setting.components, turns=setting.turns)
    positions, moves = [batch.copy()], []
    while not batch.over[0]:
        moves.append(decide(batch, derive(seed, [len(positions)])))
        batch.step(moves[-1])
        positions.append(batch.copy())
    return Batch.joined(positions[:-1]), np.concatenate(moves), Batch.joined(positions[1:])


def _own_estimates(agent: ChampionAgent, batch: Batch, actions: Numbers) -> Estimates:
    """Of the positions, and then of their afterstates, since one link serves both."""
    both = of_positions(batch, agent.network), of_actions(batch, actions, agent.network)
    return Estimates(*map(np.concatenate, zip(*map(dataclasses.astuple, both), strict=True)))

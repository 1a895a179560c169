"""Count the deals that a search wins when it is shown the whole hidden order.

    python scripts/ceiling.py --games 500

This measures the game, and is no agent. It plays the champion's variations in the true deal, and keeps the
best positions of each turn. A deal that it loses is tried again with a wider beam. Each win is a game that
can be played, so at least that many deals can be won.
"""

import argparse

import numpy as np

from ink_agents.algorithms.value.champion import ChampionAgent
from ink_agents.algorithms.value.network.estimates import of_positions
from ink_agents.algorithms.value.search.variations import actions_of
from ink_agents.evaluation.statistics import wilson
from ink_agents.loading import load
from ink_env import LEVELS, Batch
from ink_env.seeds import TEST_START

BEAMS = (1, 4, 16, 64, 256)


def children(agent: ChampionAgent, games: Batch) -> Batch:
    """Each game after each of its variations, with what that truly reveals."""
    found = list(agent.variations(games, np.zeros(len(games), np.int64)))
    lines = [actions_of(variation) for variations in found for variation in variations]
    after = games.copy(np.repeat(np.arange(len(games)), list(map(len, found))))
    for depth in range(max(map(len, lines))):
        has_ended = np.array([len(line) <= depth for line in lines])
        after.step([line[min(depth, len(line) - 1)] for line in lines], skip=has_ended | after.over)
    return after


def best_of(agent: ChampionAgent, games: Batch, beam: int) -> Batch:
    """Equal scores mark one position, reached by several paths."""
    _, order = np.unique(-of_positions(games, agent.network).scores, return_index=True)
    return games.copy(order[:beam])


def finds_a_win(agent: ChampionAgent, games: Batch, beam: int) -> bool:
    """Whether a search that keeps `beam` positions wins the one game in `games`."""
    turn, next_turn = games.turn[0], list[Batch]()
    while True:
        after = children(agent, games)
        if after.winners.any():
            return True
        has_moved_on = ~after.over & (after.turn > turn)
        if has_moved_on.any():
            next_turn.append(after.copy(has_moved_on))
        if (goes_on := ~after.over & ~has_moved_on).any():
            games = best_of(agent, after.copy(goes_on), beam)
        elif next_turn:
            games, turn, next_turn = best_of(agent, Batch.joined(next_turn), beam), turn + 1, []
        else:
            return False


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--level", choices=LEVELS, default="maestro")
    parser.add_argument("--games", type=int, default=500, help="the first test deals (default: 500)")
    args = parser.parse_args()
    if args.games < 1:
        parser.error("--games must be at least 1")
    agent = load("builtin:champion@1")
    assert isinstance(agent, ChampionAgent)
    lost = list(range(TEST_START, TEST_START + args.games))
    for beam in BEAMS:
        lost = [seed for seed in lost if not finds_a_win(agent, Batch(1, seed=seed, level=args.level), beam)]
        low, high = wilson(won := args.games - len(lost), args.games)
        print(f"beam {beam}: won {won} of {args.games} ({100 * low:.1f}-{100 * high:.1f}%)", flush=True)


if __name__ == "__main__":
    main()

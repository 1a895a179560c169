"""Check the judge: plant one blunder in a good game, and see whether it is named the worst move.

    ink rollout champion --level maestro --games 700 --out good.jsonl
    python scripts/plant_blunders.py good.jsonl --each 12

The network suggests a bad move other than `pass`. It counts as a blunder only if it also loses `--cost` when
`value` plays both moves out to the end. The champion then finishes the game.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator

import numpy as np

import ink_agents
from ink_agents.analysis.judge import Judge, replay_solo
from ink_agents.analysis.kinds import in_order, kind_of
from ink_agents.datasets.recorded import Recorded, read_games
from ink_agents.players.value import ValueAgent
from ink_env import Batch, Game, InkError

PLAYOUTS = 100


def played_out(player: ValueAgent, game: Game, action: int) -> float:
    """The share of wins after `action`. Every action of one position meets the same futures."""
    batch = Batch.from_games([game] * PLAYOUTS)
    batch.redraw(0)
    batch.step(np.full(PLAYOUTS, action))
    while not batch.over.all():
        batch.step(player.decide(batch, np.zeros(PLAYOUTS, np.int64)))
    return float(batch.winners.mean())


def blunders(
    player: ValueAgent, recorded: Recorded, cost: float, enough: set[str]
) -> Iterator[tuple[str, int, Game]]:
    """The kind of each blunder that a game has room for, its move's number, and the game just after it."""
    positions, actions = replay_solo(recorded)
    moves, random = recorded.record["moves"], np.random.default_rng(recorded.seed or 0)
    for index in random.permutation(len(actions)).tolist():
        game, previous, legal = (
            positions[index],
            moves[index - 1] if index else None,
            positions[index].legal_actions(),
        )
        if {kind_of(game, previous, move, moves[index]) for move in game.legal_moves()[:8]} <= enough:
            continue
        values = player.action_values(Batch.from_games([game]))
        is_bad = (values <= values[legal == actions[index]] - cost) & (legal != game.action_of("pass"))
        if is_bad.any():
            bad = int(random.choice(legal[is_bad]))
            kind = kind_of(game, previous, game.move_of(bad), moves[index])
            if kind not in enough and (
                played_out(player, game, actions[index]) - played_out(player, game, bad) >= cost
            ):
                spoiled = game.copy()
                spoiled.play_action(bad)
                yield kind, index + 1, spoiled


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", metavar="FILE.jsonl", help="solo games that were played well")
    parser.add_argument("--each", type=int, default=12, help="blunders of each kind (default: 12)")
    parser.add_argument("--cost", type=float, default=0.2, help="the least chance lost (default: 0.2)")
    args = parser.parse_args()
    judge, champion, player = Judge(), ink_agents.load("champion"), ink_agents.load("value")
    assert isinstance(player, ValueAgent)
    planted, found = Counter[str](), Counter[str]()
    try:
        for recorded in read_games(args.file):
            enough = {kind for kind, count in planted.items() if count >= args.each}
            for kind, number, game in blunders(player, recorded, args.cost, enough):
                enough.add(kind)  # one of a kind in each game
                while not game.over:
                    game.play(champion.choose(game))
                planted[kind] += 1
                found[kind] += max(judge.analyse(game).moves, key=lambda move: move.loss).number == number
    except InkError as error:
        parser.exit(2, f"plant_blunders.py: error: {error}\n")
    except KeyboardInterrupt:
        return 130
    for kind in in_order(set(planted)):
        print(f"{kind}: {found[kind]} of {planted[kind]}")
    print(f"all: {found.total()} of {planted.total()}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

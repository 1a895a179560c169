"""Check the judge from both sides: that it finds planted blunders, and that the mistakes it names stand.

    ink rollout value --level maestro --games 300 --out good.jsonl
    python scripts/check_judge.py planted good.jsonl --each 10
    python scripts/check_judge.py named good.jsonl

A planted blunder is a move other than `pass` that the network thinks bad, and that also loses `--cost` when
`value` plays both moves out to the end. A named mistake stands if a judge with ten times the effort, and
other futures, names it too.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

import ink_agents
from ink_agents.algorithms.value.agent import ValueAgent
from ink_agents.analysis.judge import Judge, replay_solo
from ink_agents.analysis.kinds import in_order, kind_of
from ink_agents.offline.recorded import Recorded, read_games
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
) -> Iterator[tuple[str, Game, str]]:
    """The kind, the position and the move of each blunder that a game has room for."""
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
                yield kind, game, game.move_of(bad)


def is_named(judge: Judge, position: Game, move: str) -> bool:
    """A verdict depends on the position and the move alone, so the rest of the game is left out."""
    game = Game.from_position(position.position(), 0)
    game.play(move)
    return judge.analyse(game).moves[0].is_mistake


def planted(games: Iterable[Recorded], each: int, cost: float) -> Iterator[tuple[str, bool]]:
    judge, player, counts = Judge(), ink_agents.load("value"), Counter[str]()
    assert isinstance(player, ValueAgent)
    for recorded in games:
        enough = {kind for kind, count in counts.items() if count >= each}
        for kind, position, move in blunders(player, recorded, cost, enough):
            enough.add(kind)  # one of a kind in each game
            counts[kind] += 1
            yield kind, is_named(judge, position, move)


def named(games: Iterable[Recorded]) -> Iterator[tuple[str, bool]]:
    judge = Judge()
    stricter = Judge(effort=10 * judge.effort)
    stricter.agent.seed += 1
    for recorded in games:
        positions, _ = replay_solo(recorded)
        for move in judge.analyse(recorded.record).mistakes():
            yield move.kind, is_named(stricter, positions[move.number - 1], move.move)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("side", choices=["planted", "named"])
    parser.add_argument("file", metavar="FILE.jsonl", help="solo games")
    parser.add_argument("--each", type=int, default=12, help="blunders of each kind (default: 12)")
    parser.add_argument("--cost", type=float, default=0.2, help="the least chance lost (default: 0.2)")
    args = parser.parse_args()
    tried, found, games = Counter[str](), Counter[str](), read_games(args.file)
    try:
        for kind, holds in named(games) if args.side == "named" else planted(games, args.each, args.cost):
            tried[kind] += 1
            found[kind] += holds
    except InkError as error:
        parser.exit(2, f"check_judge.py: error: {error}\n")
    except KeyboardInterrupt:
        return 130
    for kind in in_order(set(tried)):
        print(f"{kind}: {found[kind]} of {tried[kind]}")
    print(f"all: {found.total()} of {tried.total()}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""How an agent that thinks in the engine's moves answers in the actions of an encoding."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ink_agents.draft.encoding import DraftEncoding
from ink_agents.players.adapters import UserAgent
from ink_agents.players.base import Agent
from ink_agents.players.heuristic import HeuristicAgent
from ink_agents.players.importing import USER_ERRORS, describe
from ink_agents.players.random import RandomAgent
from ink_env import Batch, Game, InkError, streams
from ink_env._checks.messages import show
from ink_env.encodings import Encoding
from ink_env.encodings.base import NO_MOVE
from ink_env.kernels import ACTION_COUNT, COVERING, CROSS, TAKE
from ink_env.movers import Numbers
from ink_env.pieces import QUILLS
from ink_env.seeds import derive

# An agent's legal moves in some games, which are so many of the rows that it was first asked about.
Ask = Callable[[Batch, Numbers, Sequence[Game] | None], Numbers]


def choose_actions(
    agent: Agent, ask: Ask, encoding: Encoding, batch: Batch, keys: Numbers, games: Sequence[Game] | None
) -> tuple[Numbers, Numbers]:
    """The action in each game, and its first move. On the grid, a move outside the window has no action."""
    if isinstance(agent, RandomAgent) and encoding.name != "flat":
        actions = encoding.sample(batch, keys >> 1)
        return actions, encoding.to_moves(batch, actions)
    moves = ask(batch, np.arange(len(batch)), games)
    if encoding.name == "flat":
        return moves, moves
    if isinstance(encoding, DraftEncoding):
        # The learner names its tile before the token is drawn, so the agent must too.
        if len(rows := np.flatnonzero(moves == CROSS)):
            crossed = games and [_crossed(games[row], int(keys[row])) for row in rows.tolist()]
            shown = Batch.from_games(crossed) if crossed else encoding.crossed(batch.copy(rows))
            moves[rows] = ask(shown, rows, crossed)
        actions = encoding.to_actions(batch, moves)
        actions = np.where(actions == NO_MOVE, encoding.nearest(batch), actions)
        return actions, encoding.to_moves(batch, actions)
    actions = encoding.to_actions(batch, moves)
    for row in np.flatnonzero(actions == NO_MOVE).tolist() if agent.scores_moves else ():
        game = batch.copy([row])
        legal = np.flatnonzero(encoding.action_masks(game))
        actions[row] = legal[action_scores(agent, encoding, game, keys[[row]]).argmax()]
        moves[row] = encoding.to_moves(game, actions[[row]])[0]
    return actions, moves


def action_scores(agent: Agent, encoding: Encoding, batch: Batch, keys: Numbers) -> NDArray[np.float32]:
    """The agent's score for each action that the encoding's masks mark, in their order."""
    if encoding.name == "flat":
        return _preferences(agent, batch, keys)
    rows, actions = np.nonzero(encoding.action_masks(batch))
    moves = encoding.to_moves(batch.copy(rows), actions)
    scores = _scores_of(agent, batch, keys, rows, moves)
    if isinstance(encoding, DraftEncoding) and (crossing := moves == CROSS).any():
        # `cross` scores as the best tile beyond it, and each tile falls short of that by its own amount.
        games, among = np.unique(rows[crossing], return_inverse=True)
        crossed = encoding.crossed(batch.copy(games))
        each, quills = np.divmod(np.arange(len(games) * QUILLS), QUILLS)
        takes = encoding.to_moves(crossed.copy(each), quills)
        beyond = _scores_of(agent, crossed, keys[games], each, takes).reshape(-1, QUILLS)
        taken = encoding.to_moves(crossed.copy(among), actions[crossing]) - TAKE
        scores[crossing] += beyond[among, taken] - beyond.max(axis=1)[among]
    return scores


def _scores_of(
    agent: Agent, batch: Batch, keys: Numbers, rows: Numbers, moves: Numbers
) -> NDArray[np.float32]:
    legal, offsets = batch.legal_actions()
    listed = np.repeat(np.arange(len(batch)), np.diff(offsets)) * ACTION_COUNT + legal
    return _preferences(agent, batch, keys)[listed.searchsorted(rows * ACTION_COUNT + moves)]


def _preferences(agent: Agent, batch: Batch, keys: Numbers) -> NDArray[np.float32]:
    try:
        scores = np.asarray(agent.preferences(batch, keys), np.float32)
    except USER_ERRORS as error:
        if isinstance(error, InkError) or not isinstance(agent, UserAgent):
            raise
        raise InkError(f"agent {show(agent.name)}: its preferences raised {describe(error)}") from error
    if scores.shape != (batch.legal_actions()[1][-1],) or not np.isfinite(scores).all():
        raise InkError(f"agent {show(agent.name)} must give each legal action one finite score")
    return scores


def _crossed(game: Game, key: int) -> Game:
    """With a record, which has to name a token. It is a redrawn one."""
    game = game.redrawn(int(derive(key, streams.IMAGINED_CROSSING)))
    game.play_action(CROSS)
    while Batch.from_games([game]).tables["phase"][0] == COVERING:
        game.play(HeuristicAgent().choose(game))
    return game

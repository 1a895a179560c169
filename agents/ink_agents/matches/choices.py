"""How an agent that thinks in the engine's moves answers in the actions of an encoding."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ink_agents.adapters.importing import USER_ERRORS, describe
from ink_agents.agent import Agent
from ink_agents.draft.encoding import DraftEncoding
from ink_agents.loading import load
from ink_env import Batch, Game, InkError, streams
from ink_env.checks.messages import show
from ink_env.encodings import Encoding
from ink_env.encodings.base import NO_MOVE
from ink_env.kernels import ACTION_COUNT, COVERING, CROSS, PASS, TAKE
from ink_env.movers import Decisions, Numbers
from ink_env.pieces import QUILLS
from ink_env.seeds import derive

Ask = Callable[[Decisions], Numbers]  # gives legal moves, and a negative number where the agent gave none


def choose_actions(agent: Agent, ask: Ask, encoding: Encoding, asked: Decisions) -> tuple[Numbers, Numbers]:
    """The action in each game, and its first move. On the grid, a move outside the window has no action."""
    moves, batch = ask(asked), asked.batch
    if isinstance(encoding, DraftEncoding):
        # The learner names its tile before the token is drawn, so the agent must too.
        if len(rows := np.flatnonzero(moves == CROSS)):
            moves[rows] = ask(_after_crossing(asked.among(rows), encoding))
        actions = encoding.to_actions(batch, moves)
        actions = np.where(actions < 0, encoding.nearest(batch), actions)
        return np.where(moves < 0, moves, actions), np.where(
            moves < 0, moves, encoding.to_moves(batch, actions)
        )
    actions = encoding.to_actions(batch, np.where(moves < 0, PASS, moves))
    for row in np.flatnonzero((actions == NO_MOVE) & (moves >= 0)).tolist() if agent.scores_moves else ():
        game = batch.copy([row])
        legal = np.flatnonzero(encoding.action_masks(game))
        actions[row] = legal[action_scores(agent, encoding, game, asked.keys[[row]]).argmax()]
        moves[row] = encoding.to_moves(game, actions[[row]])[0]
    return np.where(moves < 0, moves, actions), moves


def action_scores(agent: Agent, encoding: Encoding, batch: Batch, keys: Numbers) -> NDArray[np.float32]:
    """The agent's score for each action that the encoding's masks mark, in their order."""
    if encoding.name == "flat":
        return _preferences(agent, batch, keys)
    legal = encoding.legal_actions(batch)
    rows, actions, moves = legal.games, legal.actions, encoding.legal_moves(batch)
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
        if isinstance(error, InkError) or not agent.is_users:
            raise
        raise InkError(f"agent {show(agent.name)}: its preferences raised {describe(error)}") from error
    if scores.shape != (batch.legal_actions()[1][-1],) or not np.isfinite(scores).all():
        raise InkError(f"agent {show(agent.name)} must give each legal action one finite score")
    return scores


def _after_crossing(asked: Decisions, encoding: DraftEncoding) -> Decisions:
    if not asked.games:
        return asked._replace(batch=encoding.crossed(asked.batch))
    games = [_crossed(game, key) for game, key in zip(asked.games, asked.keys.tolist(), strict=True)]
    return asked._replace(batch=Batch.from_games(games), games=games)


@cache
def _heuristic() -> Agent:
    return load("builtin:heuristic")


def _crossed(game: Game, key: int) -> Game:
    """With a record, which has to name a token. It is a redrawn one."""
    game = game.redrawn(int(derive(key, streams.IMAGINED_CROSSING)))
    game.play_action(CROSS)
    while Batch.from_games([game]).tables["phase"][0] == COVERING:
        game.play(_heuristic().choose(game))
    return game

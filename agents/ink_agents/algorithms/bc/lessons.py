"""Whole games, turned into positions with a teacher's targets for the policy and returns for the critic."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ink_agents.agent import Agent
from ink_agents.algorithms.bc.teachers import RIVALS, Labels, RecordedTeacher, Teacher, teacher_of
from ink_agents.matches.entrants import Entrant
from ink_agents.offline.recorded import Recorded
from ink_agents.planning import Evaluator
from ink_env import Batch, Episodes, InkError, Task
from ink_env.encodings import GridEncoding, Legal
from ink_env.encodings.base import NO_MOVE
from ink_env.movers import Numbers


class Samples(NamedTuple):
    """S positions and afterstates to learn from. An afterstate has no actions."""

    games: Batch
    players: Numbers  # (S,): who sees it, and whose return it has
    actions: NDArray[np.int32]  # (S, RIVALS), of the grid, padded with NO_MOVE
    chances: NDArray[np.float32]  # (S, RIVALS): the policy's target
    returns: NDArray[np.float32]  # (S,), or NaN where the record stops before the game's end


class Job(NamedTuple):
    """A batch of games, with all that a worker needs for it. They are the `teacher`'s, or else `records`."""

    task: Task
    critic: Evaluator
    trace_decay: float
    temperature: float
    teacher: Entrant | None = None
    seed: int = 0
    size: int = 0
    threads: int = 1
    records: list[Recorded] | None = None
    student: Agent | None = None  # It plays `student_share` of the moves, which the teacher still labels.
    student_share: float = 0.0


class Lesson(NamedTuple):
    samples: Samples
    steps: int
    games: int


def prepare(job: Job) -> list[Lesson]:
    """Play the games of a job. A record with no moves gives no lesson."""
    if job.teacher is None:
        return _of_records(job)
    agent, lessons = job.teacher.agent, []
    size = 1 if agent.follows_a_game else job.size
    for seed in range(job.seed, job.seed + job.size, size):
        episodes = Episodes(job.task, size, keep_games=agent.takes_games, threads=job.threads)
        episodes.reset(seed)
        lessons.append(_lesson(episodes, teacher_of(agent, episodes, seed), job))
    return lessons


def _of_records(job: Job) -> list[Lesson]:
    records = [each for each in job.records or () if each.record.get("moves") != []]
    if not records:
        return []
    teacher, starts = RecordedTeacher(records), [each.start() for each in records]
    task = job.task
    for record, game in zip(records, starts, strict=True):
        if game.players != task.players:
            raise InkError(
                f"{record.place}: the game has {game.players} players, and the config's players is "
                f"{task.players}"
            )
        if game.components.fingerprint not in [each.fingerprint for each in task.sets]:
            raise InkError(
                f"{record.place}: the game has other components or bottles than the run; "
                "name its set with the config's key components"
            )
    episodes = Episodes(task, len(records))
    episodes.reset(0, games=dict(enumerate(starts)))
    return [_lesson(episodes, teacher, job)]


class _Step(NamedTuple):
    rows: Numbers  # the games that made a move
    positions: Batch
    afterstates: Batch
    labels: Labels
    rewards: NDArray[np.float64]  # (rows, players)


def _lesson(episodes: Episodes, teacher: Teacher, job: Job) -> Lesson:
    steps, rows, rng = list[_Step](), np.arange(len(episodes)), np.random.default_rng(job.seed)
    while len(rows):
        labels = teacher.labels(episodes, rows, len(steps))
        goes_on = labels.moves[:, 0] != NO_MOVE
        rows, labels = rows[goes_on], Labels(*(each[goes_on] for each in labels))
        if len(rows):
            moves, positions = np.zeros(len(episodes), np.int64), episodes.batch.copy(rows)
            moves[rows] = labels.moves[:, 0]
            if job.student and len(own := np.flatnonzero(rng.random(len(rows)) < job.student_share)):
                moves[rows[own]] = job.student.decide(positions.copy(own), own)
            episodes.step(moves, rows, observe=False)
            rewards = episodes.state["rewards"][rows, : positions.players]
            steps.append(_Step(rows, positions, positions.afterstates(moves[rows]), labels, rewards))
            rows = rows[~episodes.batch.over[rows]]

    positions = Batch.joined([step.positions for step in steps])
    afterstates = Batch.joined([step.afterstates for step in steps])
    returns, later = _returns(steps, episodes.batch, job)
    actions, chances = _targets(positions, [step.labels for step in steps], job.temperature)
    # A search stops where something is about to be revealed, so the critic must know those afterstates too.
    has_sequel = np.concatenate([_has_sequel(steps, number) for number in range(len(steps))])
    ends = np.flatnonzero(afterstates.waiting & has_sequel)
    samples = Samples(
        Batch.joined([positions, afterstates.copy(ends)]),
        np.concatenate([positions.player, positions.player[ends]]),
        np.concatenate([actions, np.full((len(ends), RIVALS), NO_MOVE)], dtype=np.int32),
        np.concatenate([chances, np.zeros((len(ends), RIVALS))], dtype=np.float32),
        np.concatenate([returns, later[ends]], dtype=np.float32),
    )
    return Lesson(samples, len(positions), len(episodes))


def _has_sequel(steps: list[_Step], number: int) -> NDArray[np.bool_]:
    return np.isin(steps[number].rows, steps[number + 1].rows if number + 1 < len(steps) else [])


def _returns(steps: list[_Step], batch: Batch, job: Job) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The λ-return of whoever made each move, from before it and from after it."""
    encoding, gamma = GridEncoding(), job.task.gamma
    to_come = np.where(batch.over[:, None], np.zeros((len(batch), batch.players)), np.nan)
    before, after = [], []
    for step in reversed(steps):
        movers = step.positions.player
        after.append(to_come[step.rows, movers])
        to_come[step.rows] = step.rewards + gamma * to_come[step.rows]
        before.append(to_come[step.rows, movers])
        rows = np.arange(len(movers))
        _, values = job.critic.judge(encoding, step.positions, rows, movers, Legal.none(len(rows)))
        to_come[step.rows, movers] = values + job.trace_decay * (before[-1] - values)
    return np.concatenate(before[::-1]), np.concatenate(after[::-1])


def _targets(
    positions: Batch, labels: list[Labels], temperature: float
) -> tuple[Numbers, NDArray[np.float64]]:
    """The grid's action for each move, and its chance. A move outside the window has neither."""
    moves, scores = (np.concatenate(column) for column in zip(*labels, strict=True))
    gaps = (scores - scores[:, :1]).astype(np.float64)
    weights = np.exp(np.minimum(gaps, 0) / temperature) if temperature else np.arange(RIVALS) == 0
    weights = weights * (moves != NO_MOVE)
    actions, encoding = np.full(moves.shape, NO_MOVE), GridEncoding()
    for rank in range(RIVALS):
        if len(rows := np.flatnonzero(weights[:, rank] > 1e-4)):
            actions[rows, rank] = encoding.to_actions(positions.copy(rows), moves[rows, rank])
    weights = weights * (actions != NO_MOVE)
    return actions, weights / weights.sum(axis=1, keepdims=True).clip(min=1e-30)

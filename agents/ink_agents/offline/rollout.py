"""Playing games and streaming their records to a file."""

import contextlib
import json
import os
import secrets
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import Any, BinaryIO

from ink_agents.matches.chunks import Chunk, Chunker, Played, play_chunk
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.exploration import Exploration
from ink_agents.matches.outcomes import Outcomes
from ink_agents.matches.seats import AgentFailure
from ink_agents.matches.workers.pool import Pool
from ink_agents.offline.records import records_of
from ink_env import Episodes, InkError, Task
from ink_env.storage.appending import append_lines
from ink_env.storage.files import cause_of, replacing
from ink_env.storage.locks import lock_beside, locked

STANDARD_OUTPUT = "-"


def roll_out(
    seating: Sequence[Entrant],
    seeds: range,
    task: Task,
    exploration: Exploration | None,
    pool: Pool,
    out: str,
) -> Generator[Outcomes, None, None]:
    """Play a game of `task` for each of `seeds` on `pool`, and write their records to `out`, in order.

    `seating` has an entrant for each seat, and `exploration`, if any, adds chance to their moves. It yields
    the outcomes of each chunk of games once that is written, without their lists of moves.
    Raises `AgentFailure` if an agent fails, and `InkError` if `out` cannot be written.
    """
    chunker, notes = Chunker(seating, task, pool), notes_on(seating, task)
    notes |= {"exploration": exploration.to_dict()} if exploration else {}
    with _destination(out) as write:
        for played, lines in pool.map(partial(_record_chunk, exploration, notes), chunker.cut(seeds, task)):
            write(lines)
            chunker.learn_from(played.outcomes)
            yield played.outcomes
            if played.failure:
                raise AgentFailure(played.failure)


def write_game(seating: Sequence[Entrant], seed: int, task: Task, moves: Sequence[int], out: str) -> Outcomes:
    """Write the record of a game whose moves are known."""
    episodes = Episodes(task, keep_games=True)
    episodes.reset(seed)
    for move in moves:
        episodes.game(0).play_action(move)
    with _destination(out) as write:
        write(_lines(outcomes := Outcomes.of(episodes), task, notes_on(seating, task)))
    return outcomes


def notes_on(seating: Sequence[Entrant], task: Task) -> dict[str, Any]:
    return {"agents": [entrant.name for entrant in seating], "task": task.to_dict()}


def _record_chunk(
    exploration: Exploration | None, notes: dict[str, Any], chunk: Chunk
) -> tuple[Played, bytes]:
    played = play_chunk(chunk, exploration)
    outcomes, lines = played.outcomes, _lines(played.outcomes, chunk.task, notes)
    # The lines have these. An array for each game would cost the main process more than all the rest.
    outcomes.moves[:] = outcomes.actions[:] = outcomes.probabilities[:] = None
    return played, lines


def _lines(outcomes: Outcomes, task: Task, notes: dict[str, Any]) -> bytes:
    records = records_of(outcomes, task, notes)
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records).encode()


@contextlib.contextmanager
def _destination(out: str) -> Iterator[Callable[[bytes], None]]:
    """Yields the function that adds lines. Only one rollout at a time may write a file."""
    if out in (STANDARD_OUTPUT, "/dev/stdout"):  # the second may be a file that the shell is adding to
        sys.stdout.flush()
        yield partial(append_lines, getattr(sys.stdout.buffer, "raw", sys.stdout.buffer), name=out)
    elif os.path.exists(out) and not os.path.isfile(out):  # a pipe or a device
        with _opened(out) as stream:
            yield partial(append_lines, stream, name=out)
    else:
        with (
            locked(lock_beside(out), f"{out}: another process is writing it") as lock,
            _opened(out) as stream,
        ):

            def write(lines: bytes) -> None:
                lock.check()
                append_lines(stream, lines, out)

            yield write


@contextlib.contextmanager
def _opened(out: str) -> Iterator[BinaryIO]:
    """A new file is written in place. One that holds something is replaced only by a whole rollout."""
    existed = os.path.lexists(out)
    replaces = os.path.isfile(out) and os.path.getsize(out) > 0
    target = os.path.realpath(out) if replaces else out
    draft = f"{target}.{secrets.token_hex(3)}.partial" if replaces else target
    try:
        stream = open(draft, "wb", buffering=0)  # noqa: SIM115
    except OSError as error:
        raise InkError(f"{out}: cannot write it: {cause_of(error)}") from None
    try:
        with replacing(target, stream) if replaces else stream:
            yield stream
    except BaseException:
        if os.path.isfile(draft) and os.path.getsize(draft):
            kept = f"; {out} is as it was" if replaces else ""
            print(f"note: the games that were finished are in {draft}{kept}", file=sys.stderr)
        elif replaces or not existed:
            os.unlink(draft)
        raise

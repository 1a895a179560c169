"""Playing games and streaming their records to a file."""

import contextlib
import json
import os
import secrets
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import BinaryIO

import numpy as np

from ink_agents.datasets.exploration import Exploration
from ink_agents.datasets.transcript import Transcript
from ink_agents.play.chunks import Chunk, Cutter, Played, play_chunk
from ink_agents.play.entrants import Entrant
from ink_agents.play.failures import AgentFailure
from ink_agents.play.loop import Outcomes
from ink_agents.play.pool import Pool
from ink_env import Components, InkError
from ink_env._io.appending import append_lines
from ink_env._io.files import cause_of, replacing
from ink_env._io.locks import lock_beside, locked
from ink_env.deals import deal_of_seed
from ink_env.records import Record

STANDARD_OUTPUT = "-"


def roll_out(
    seating: Sequence[Entrant],
    seeds: range,
    level: str | None,
    components: Components,
    exploration: Exploration | None,
    pool: Pool,
    out: str,
) -> Generator[Outcomes, None, None]:
    """Write a record for each seed, in order. Yields the outcomes of each chunk once it is written."""
    cutter = Cutter(seating, components, pool)
    with _destination(out) as write:
        for played, lines in pool.map(partial(record_chunk, exploration), cutter.cut(seeds, level)):
            write(lines)
            cutter.learn_from(played.outcomes)
            yield played.outcomes
            if played.failure:
                raise AgentFailure(played.failure)


def record_chunk(exploration: Exploration | None, chunk: Chunk) -> tuple[Played, bytes]:
    """The games of a chunk, and their records as JSON Lines."""
    transcript = Transcript([entrant.agent for entrant in chunk.seating], exploration)
    played = play_chunk(chunk, transcript)
    outcomes, players = played.outcomes, len(chunk.seating)
    names = [entrant.name for entrant in chunk.seating]
    lines = []
    for row, seed in enumerate(outcomes.seeds.tolist()):
        deal = deal_of_seed(seed, players, chunk.components)
        record = Record(players, chunk.level, deal, tuple(transcript.moves[seed]), chunk.components).to_dict()
        record["seed"], record["agents"] = seed, names
        record["winners"] = np.flatnonzero(outcomes.winners[row]).tolist()
        record["bottles_left"] = outcomes.bottles[row].tolist()
        if exploration:
            record["exploration"] = exploration.to_dict()
            record["probabilities"] = transcript.probabilities[seed]
        lines.append(json.dumps(record, separators=(",", ":")) + "\n")
    return played, "".join(lines).encode()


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

"""The part of a benchmark that language models need: games side by side, and what was said in them."""

import json
import re
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeVar

from ink_agents.adapters.text.agent import game_key
from ink_agents.adapters.text.conversations import Conversations, Exchange
from ink_agents.evaluation.results import Results
from ink_agents.matches.entrants import Entrant
from ink_agents.offline.records import records_of
from ink_agents.offline.rollout import notes_on
from ink_env.storage.files import AnyPath, write_atomic

STORE = "games.store"  # This file in the folder of transcripts is the store, unless another is named.
CALLS_A_TURN = (
    3  # A player who names one move at a time gets a tile, places it, and often does a little more.
)

Job = TypeVar("Job")
Done = TypeVar("Done")


def side_by_side(
    function: Callable[[Job], Done], jobs: Iterable[Job], threads: int, stopping: threading.Event
) -> Generator[tuple[Job, Done], None, None]:
    """Each job with its result, as it finishes. No more begin once `stopping` is set.

    An interruption sets it too, and waits for the calls under way, since their replies have been paid for.
    """
    running: dict[Future[Done], Job] = {}

    def finished() -> Iterator[tuple[Job, Done]]:
        # Windows cannot interrupt a wait that has no time limit.
        for future in wait(running, 0.5, FIRST_COMPLETED).done:
            yield running.pop(future), future.result()

    with ThreadPoolExecutor(threads) as pool:
        try:
            for job in jobs:
                while len(running) >= threads:
                    yield from finished()
                if stopping.is_set():
                    break
                running[pool.submit(function, job)] = job
            while running:
                yield from finished()
        finally:
            stopping.set()


def said_in(benchmark: Results, entrant: Entrant, level: str) -> dict[int, list[Exchange]]:
    """The exchanges of each finished game, by its seed."""
    task = game_key(benchmark.task_of(entrant, level), 0)[0]
    kept: Conversations = benchmark.conversations[entrant.name]
    return {seed: kept.games[task, seed] for seed in benchmark.outcomes(entrant.name, level).seeds.tolist()}


def with_words(blunders: Sequence[dict[str, Any]], said: Sequence[list[Exchange]]) -> list[dict[str, Any]]:
    """The blunders of an analysis of the games in `said`, each with the reply that played it."""
    found = []
    for blunder in blunders:
        played = (each for each in said[blunder["game"]] if each.number <= blunder["number"] and each.moves)
        reply = next(reversed([*played]), None)
        found.append(blunder | ({"reply": reply.reply, "reasoning": reply.reasoning} if reply else {}))
    return found


def transcript_files(benchmark: Results, folder: AnyPath) -> dict[str, Path]:
    """A file for each agent that reads prompts, with a name that every system accepts."""
    files: dict[str, Path] = {}
    for name in benchmark.conversations:
        stem = re.sub(r"[^a-z0-9.=]+", "-", name.lower()).strip("-.")[:100] or "agent"
        is_taken = Path(folder, f"{stem}.jsonl") in files.values()
        files[name] = Path(folder, f"{stem}-{len(files) + 1}.jsonl" if is_taken else f"{stem}.jsonl")
    return files


def write_transcripts(benchmark: Results, folder: AnyPath) -> None:
    """Write the finished games as ordinary records, each with its exchanges under `transcript`."""
    for name, path in transcript_files(benchmark, folder).items():
        entrant, lines = next(each for each in benchmark.entrants if each.name == name), []
        for level in benchmark.levels:
            task, said = benchmark.task_of(entrant, level), said_in(benchmark, entrant, level)
            for record in records_of(benchmark.outcomes(name, level), task, notes_on([entrant], task)):
                transcript = [exchange.model_dump() for exchange in said[record["seed"]]]
                lines.append(json.dumps(record | {"transcript": transcript}) + "\n")
        if lines:
            write_atomic(path, "".join(lines))

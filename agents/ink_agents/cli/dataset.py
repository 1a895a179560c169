"""`ink dataset`."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

from ink_agents.cli.options import add_env, check_outputs, env_options_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE.jsonl", help="a file of recorded games, such as ink rollout writes"
    )
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument(
        "--out",
        metavar="FILE",
        help="write NumPy arrays to this .npz file or, with --env InkText-v0, chats as JSON Lines",
    )
    target.add_argument(
        "--minari", metavar="ID", help="create a local Minari dataset with this id, such as ink/heuristic-v0"
    )
    parser.add_argument(
        "--reward",
        metavar="R",
        help="the reward to compute: bottles, win, shaped or module:function (default: that of the "
        "records, or else of the environment)",
    )
    parser.add_argument("--teacher", metavar="AGENT", help="add this agent's score for every legal action")
    parser.add_argument(
        "--sparse-masks",
        action="store_true",
        help="store lists of the legal actions in place of masks, which takes less memory",
    )
    add_env(parser)


def run(args: argparse.Namespace) -> None:
    from ink_agents.matches.chunks import progress_bar
    from ink_agents.matches.entrants import Entrant
    from ink_agents.offline import Episode, read_episodes, to_minari, write_arrays
    from ink_env import InkError
    from ink_env.ids import SOLO, TEXT, task_id
    from ink_env.render.words import count_of

    if args.env and task_id(args.env) == TEXT:
        return _write_chats(args)
    if args.minari and (args.teacher or args.sparse_masks):
        raise InkError("--teacher and --sparse-masks are for arrays, so they need --out in place of --minari")
    teacher = Entrant(args.teacher) if args.teacher else None
    check_outputs(args.out, inputs=(args.file, *(teacher.files if teacher else ())))
    options: dict[str, Any] = {"env": args.env or SOLO, "teacher": teacher and teacher.agent}
    games = moves = 0
    broken: InkError | None = None

    def whole_episodes() -> Iterator[Episode]:
        """Those before a broken line still make a dataset, unless it would replace an earlier one."""
        nonlocal games, moves, broken
        with progress_bar(None) as bar:
            try:
                for episode in read_episodes(
                    args.file, args.reward, env_options=env_options_of(args), **options
                ):
                    games, moves = games + 1, moves + len(episode.actions)
                    bar.update()
                    yield episode
            except InkError as error:
                if not games or replaces:
                    raise
                broken = error

    replaces = args.out is not None and os.path.isfile(args.out)
    if args.out is not None:
        write_arrays(whole_episodes(), args.out, sparse_masks=args.sparse_masks)
    else:
        to_minari(whole_episodes(), args.minari)
    print(f"{args.out or args.minari}: {count_of(games, 'game')}, {count_of(moves, 'move')}", file=sys.stderr)
    if broken:
        raise InkError(f"{broken}. Only the games before it were converted")


def _write_chats(args: argparse.Namespace) -> None:
    from ink_agents.offline.chat import chats_of
    from ink_agents.offline.recorded import read_games
    from ink_env import InkError
    from ink_env.storage.files import atomic_writer

    if args.minari or args.teacher or args.reward or args.sparse_masks or args.env_option:
        raise InkError(
            "chats hold the recorded moves as they were played, so give only --out. "
            "For a teacher's games, record them with `ink rollout TEACHER` first"
        )
    check_outputs(args.out, inputs=[args.file])
    rows = 0
    with atomic_writer(args.out) as stream:
        for recorded in read_games(args.file):
            for chat in chats_of(recorded):
                stream.write(json.dumps(chat).encode() + b"\n")
                rows += 1
    print(f"{args.out}: {rows:,} chats, one for each move", file=sys.stderr)

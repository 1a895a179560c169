"""Records as data for offline learning: arrays, an .npz file, or a Minari dataset."""

import contextlib
import gzip
import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import ink_env
from ink_agents.datasets.episodes import Episode, read_episodes
from ink_env import InkError
from ink_env._checks.libraries import require
from ink_env._checks.messages import show
from ink_env._io.files import AnyPath, atomic_writer

__all__ = ["Episode", "read_episodes", "to_arrays", "to_minari", "write_arrays"]

FORMAT = 1
_MINARI_ID = re.compile(r"(?:[\w-]{2,}/)*[\w-]+-v[0-9]{1,9}", re.ASCII)
_EPISODES_A_WRITE = 100


def to_arrays(episodes: Iterable[Episode]) -> dict[str, NDArray[Any]]:
    """The episodes end to end, with a row for each move; three arrays have a row for each game."""
    parts = [_columns(episode) for episode in _not_empty(episodes)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def write_arrays(episodes: Iterable[Episode], path: AnyPath) -> None:
    """Write what `to_arrays` gives as a compressed .npz file, holding one episode in memory at a time."""
    with contextlib.ExitStack() as stack:
        archive = stack.enter_context(
            zipfile.ZipFile(
                stack.enter_context(atomic_writer(path)), "w", zipfile.ZIP_DEFLATED, compresslevel=1
            )
        )
        # An array's header gives its length, so the rows wait in a file for each until that is known.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        spools, lengths = {}, dict[str, int]()
        for episode in _not_empty(episodes):
            columns = _columns(episode)
            for name, rows in columns.items():
                if name not in spools:
                    spools[name] = stack.enter_context(gzip.open(folder / name, "wb", compresslevel=1))
                spools[name].write(rows.tobytes())
                lengths[name] = lengths.get(name, 0) + len(rows)
        for name, rows in columns.items():
            spools[name].close()
            header = np.lib.format.header_data_from_array_1_0(rows)
            header["shape"] = (lengths[name], *rows.shape[1:])
            with (
                archive.open(f"{name}.npy", "w", force_zip64=True) as entry,
                gzip.open(folder / name) as spool,
            ):
                np.lib.format.write_array_header_1_0(entry, header)
                shutil.copyfileobj(spool, entry)
        with archive.open("format.npy", "w") as entry:
            np.save(entry, np.int64(FORMAT))


def to_minari(episodes: Iterable[Episode], dataset_id: str, **details: Any) -> Any:
    """Create a local Minari dataset of solo episodes, whole or not at all, and return it.

    `details`, such as `author`, go to `minari.create_dataset_from_buffers`.
    """
    require("minari", "minari", "h5py")
    import minari
    from minari.storage.datasets_root_dir import get_dataset_path

    if not _MINARI_ID.fullmatch(dataset_id):
        raise InkError(f"a Minari dataset is named like ink/heuristic-v0, not {show(dataset_id)}")
    folder = get_dataset_path(dataset_id)
    if folder.exists():
        raise InkError(f"the Minari dataset {dataset_id} exists already, in {folder}; give another version")
    rest = _not_empty(episodes)
    first = next(rest)
    buffers = (_buffer(episode, first) for episode in chain([first], rest))
    opening = [next(buffers)]
    env = gymnasium.make("ink_env:InkSolo-v0", level=first.level, reward=first.reward)
    # A spec is JSON, which cannot carry other components.
    source = {"env": env, "eval_env": env} if first.components.is_standard else {}
    defaults = {
        "observation_space": env.observation_space,
        "action_space": env.action_space,
        "description": f"Solo games of INK with the components {first.components.fingerprint}.",
        "requirements": [f"ink-env>={ink_env.__version__}"],
    }
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"(`\w+` is set to|env_spec is) None")
            options = defaults | source | details
            dataset = minari.create_dataset_from_buffers(dataset_id, opening, jpeg_encoding=False, **options)
        while some := list(islice(buffers, _EPISODES_A_WRITE)):
            dataset.update_dataset_from_buffer(some)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return minari.load_dataset(dataset_id)


def _not_empty(episodes: Iterable[Episode]) -> Iterator[Episode]:
    empty = True
    for episode in episodes:
        empty = False
        yield episode
    if empty:
        raise InkError("there is no game with a move in it")


def _columns(episode: Episode) -> dict[str, NDArray[Any]]:
    by_move = ("actions", "rewards", "terminations", "truncations", "players", "probabilities")
    return {
        "observations": episode.observations[:-1],
        "masks": episode.masks[:-1],
        **{name: getattr(episode, name) for name in by_move},
        "lengths": np.array([len(episode.actions)], np.int64),
        "seeds": np.array([-1 if episode.seed is None else episode.seed], np.int64),
        "final_observations": episode.observations[-1:],
    }


def _buffer(episode: Episode, first: Episode) -> Any:
    from minari.data_collector import EpisodeBuffer

    if episode.player_count != 1:
        raise InkError("a Minari dataset holds solo games; write games at a table as arrays")
    if (episode.level, episode.components.fingerprint) != (first.level, first.components.fingerprint):
        raise InkError("a Minari dataset names one environment, so its games share a level and components")
    return EpisodeBuffer(
        seed=episode.seed,
        observations=episode.observations,
        actions=episode.actions,
        rewards=episode.rewards,
        terminations=episode.terminations,
        truncations=episode.truncations,
        # Minari gives each info a row for the reset, and then one after each step.
        infos={
            "action_mask": episode.masks.view(np.int8),
            "probability": np.append(np.nan, episode.probabilities),
        },
    )

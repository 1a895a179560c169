"""Writing episodes as arrays, as an .npz file, or as a Minari dataset."""

import contextlib
import gzip
import json
import re
import secrets
import shutil
import tempfile
import zipfile
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import ink_env
from ink_agents.loading import is_built_in
from ink_agents.offline.minari_writer import write_dataset
from ink_agents.offline.steps import Episode
from ink_env import Episodes, InkError, Task
from ink_env.checks.libraries import require
from ink_env.checks.messages import show
from ink_env.components import BUILT_IN
from ink_env.encodings.base import rows_of
from ink_env.storage.files import AnyPath, atomic_writer, cause_of, move
from ink_env.storage.locks import locked
from ink_env.storage.outputs import check_outputs

FORMAT = 1
_MINARI_ID = re.compile(r"(?:[\w-]{2,}/)*[\w-]+-v[0-9]{1,9}", re.ASCII)


def to_arrays(episodes: Iterable[Episode], *, sparse_masks: bool = False) -> dict[str, NDArray[Any]]:
    """Return `episodes` joined end to end, as a dict of arrays for M moves of G games.

    | array | shape | holds |
    |---|---|---|
    | `observations`, `masks` | (M, ...) | what the mover saw |
    | `actions`, `players` | (M,) | the action, and who played it |
    | `probabilities` | (M,) | the chance that it had of being played, or NaN if that was not recorded |
    | `rewards` | (M,) | what the environment pays. At a table, what the mover gets up to its next move |
    | `terminations`, `truncations` | (M,) | the last move of a finished game; of a record that stops early |
    | `lengths`, `seeds` | (G,) | a game's moves, and its seed or −1 |
    | `final_observations` | (G, ...) | the observation after its last move |
    | `tasks`, `task_numbers` | (tasks,), (G,) | each task as JSON text, and which of them a game has |
    | `teacher_values` | (legal actions,) | with a teacher, its score for each legal action of each move |

    On the grid, the observations are `observations.planes`, `observations.offers` and `observations.vector`.
    With `sparse_masks`, `legal_actions` lists the legal actions of all the moves in a row, and `legal_counts`
    says how many each move has. They take the place of `masks`, which is four fifths of the flat arrays.
    """
    tasks = _Tasks()
    parts = [_columns(episode, sparse_masks, tasks) for episode in _not_empty(episodes)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} | {
        "tasks": tasks.texts()
    }


def write_arrays(episodes: Iterable[Episode], path: AnyPath, *, sparse_masks: bool = False) -> None:
    """Write what `to_arrays` gives for `episodes` and `sparse_masks` to the compressed .npz file `path`.

    Only one episode is in memory at a time. Raises `InkError` if there are no episodes, or if the file cannot
    be written.
    """
    check_outputs(path)
    with _explained(str(path)), contextlib.ExitStack() as stack:
        # An array's header gives its length, so the rows wait in a file for each until that is known.
        # These files have no name, and `path` is not touched until then, so a kill leaves nothing.
        files, spools, lengths, sources = {}, {}, dict[str, int](), set()
        tasks = _Tasks()
        for episode in _not_empty(episodes):
            if episode.source not in sources:
                sources.add(episode.source)
                check_outputs(path, inputs=[episode.source])
            columns = _columns(episode, sparse_masks, tasks)
            for name, rows in columns.items():
                if name not in spools:
                    files[name] = stack.enter_context(tempfile.TemporaryFile())
                    spools[name] = stack.enter_context(gzip.open(files[name], "wb", compresslevel=1))
                spools[name].write(rows.tobytes())
                lengths[name] = lengths.get(name, 0) + len(rows)
        stream = stack.enter_context(atomic_writer(path))
        archive = stack.enter_context(zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1))
        for name, rows in columns.items():
            spools[name].close()
            files[name].seek(0)
            header = np.lib.format.header_data_from_array_1_0(rows)
            header["shape"] = (lengths[name], *rows.shape[1:])
            with (
                archive.open(f"{name}.npy", "w", force_zip64=True) as entry,
                gzip.open(files[name], "rb") as spool,
            ):
                np.lib.format.write_array_header_1_0(entry, header)
                shutil.copyfileobj(spool, entry)
        for name, array in (("tasks", tasks.texts()), ("format", np.array(FORMAT, np.int64))):
            with archive.open(f"{name}.npy", "w") as entry:
                np.save(entry, array)


def to_minari(episodes: Iterable[Episode], dataset_id: str, **details: Any) -> Any:
    """Create a local Minari dataset, whole or not at all, and return it. This needs the `minari` extra.

    - `episodes` are solo games of one task, level and set, as `read_episodes` yields them.
    - `dataset_id` is the dataset's name, such as "ink/heuristic-v0".
    - `details`, such as `author`, go to `minari.create_dataset_from_buffers`. If they have `ref_max_score` or
      an `expert_policy`, `ref_min_score` is the mean return of legal random play.

    In the dataset, `infos["action_mask"][t]` belongs to observation `t`, and `infos["probability"][t + 1]` to
    action `t`. Raises `InkError` if the name is malformed or already taken.
    """
    require("minari", "minari", "h5py")
    import minari
    from minari.storage.datasets_root_dir import get_dataset_path

    if not isinstance(dataset_id, str) or not _MINARI_ID.fullmatch(dataset_id):
        raise InkError(f"a Minari dataset is named like ink/heuristic-v0, not {show(dataset_id)}")
    title = f"the Minari dataset {dataset_id}"
    with _explained(title):
        folder = get_dataset_path(dataset_id).absolute()
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Minari passes over hidden names, so it sees the dataset only once that is moved into place.
        with locked(folder.with_name(f".{folder.name}.lock"), f"another process is writing {title}"):
            if folder.exists():
                raise InkError(f"{title} exists already, in {folder}; give another version")
            for abandoned in folder.parent.glob(f".{folder.name}.*.partial"):
                shutil.rmtree(abandoned, ignore_errors=True)
            rest = _not_empty(episodes)
            first = next(rest)
            buffers = (_buffer(episode, first) for episode in chain([first], rest))
            scratch = folder.with_name(f".{folder.name}.{secrets.token_hex(4)}.partial")
            try:
                write_dataset(
                    scratch,
                    dataset_id,
                    buffers,
                    _minari_options(first) | _checked_details(details, first.task),
                )
                _declare_namespace(dataset_id.rpartition("/")[0])
                move(scratch / dataset_id, folder)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    return minari.load_dataset(dataset_id)


def _minari_options(first: Episode) -> dict[str, Any]:
    task, options = first.task, _spec_options(first.task)
    spec = options and gymnasium.make(task.env, max_episode_steps=task.max_episode_steps, **options).spec
    return ({"env": spec, "eval_env": spec} if spec else {}) | {
        "observation_space": task.encoding.observation_space(),
        "action_space": gymnasium.spaces.Discrete(task.encoding.action_count),
        "description": f"Solo games of INK, in the task {json.dumps(task.to_dict())}",
        "requirements": [f"ink-env>={ink_env.__version__}"],
        "jpeg_encoding": False,
    }


def _checked_details(details: dict[str, Any], task: Task) -> dict[str, Any]:
    """Minari wants sets of authors, and its own random policy ignores the masks, and so forfeits."""
    details = details.copy()
    for key in {"author", "author_email"} & {key for key in details if details[key] is not None}:
        names = [details[key]] if isinstance(details[key], str) else details[key]
        if not isinstance(names, Collection) or not all(isinstance(name, str) for name in names):
            raise InkError(f"{key} must be a text or a list of texts, not {show(details[key])}")
        details[key] = set(names)
    given = {key for key in details if details[key] is not None}
    if given & {"ref_max_score", "expert_policy"} and "ref_min_score" not in given:
        if "eval_env" in given:
            env: Any = details["eval_env"]
            task = (env if isinstance(env, gymnasium.Env) else gymnasium.make(env)).get_wrapper_attr("task")
        details["ref_min_score"] = _random_return(task, details.get("num_episodes_average_score", 100))
    return details


def _random_return(task: Task, games: int) -> float:
    episodes, going, total = Episodes(task, games), np.ones(games, np.bool_), 0.0
    episodes.reset(0)
    while going.any():
        stepped = episodes.step(episodes.sample(), going, observe=False)
        going, total = going & ~stepped.terminated & ~stepped.truncated, total + stepped.rewards.sum()
    return float(total / games)


def _spec_options(task: Task) -> dict[str, Any] | None:
    """Those that make the task's environment again, if they are data. A dataset names no user's code."""
    partner, components = task.partner and task.partner.name, task.sets[0]
    if callable(task.reward) or (partner and not is_built_in(partner)):
        return None
    partner = partner and BUILT_IN + partner
    if partner and Task.of(task.env, partner=partner).to_dict()["partner"] != task.to_dict()["partner"]:
        return None  # an object with a built-in agent's name
    bottles = components.palette_bottles, components.wild_bottles
    is_known = components.fingerprint == ink_env.load_components().with_bottles(bottles).fingerprint
    options = {
        "level": task.level and task.level[0],
        "turns": task.turns,
        "bottles": None if components.is_standard else bottles,
        "components": None if is_known else components.to_dict(),
        "window": task.window,
        "partner": partner,
        "reward": task.reward,
        "gamma": task.gamma,
    }
    return {name: value for name, value in options.items() if value is not None}


def _declare_namespace(namespace: str) -> None:
    from minari.namespace import create_namespace

    if namespace:
        with contextlib.suppress(ValueError):  # it exists already
            create_namespace(namespace)


@contextlib.contextmanager
def _explained(output: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has gone, which a command treats as a quiet end
    except OSError as error:
        raise InkError(f"{output}: cannot write it: {cause_of(error)}") from None


def _not_empty(episodes: Iterable[Episode]) -> Iterator[Episode]:
    empty = True
    for episode in episodes:
        empty = False
        yield episode
    if empty:
        raise InkError("there is no game with a move in it")


class _Tasks:
    """Those of one set of arrays. They may differ in level and components, and in nothing else."""

    _OF_THE_DEAL = ("levels", "turns", "components", "bottles", "env", "reduced", "fingerprint")

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def number_of(self, task: Task) -> int:
        own = task.to_dict()
        first = json.loads(next(iter(self._numbers))) if self._numbers else own
        for key in first | own:
            if key not in self._OF_THE_DEAL and first.get(key) != own.get(key):
                raise InkError(
                    f"these games are of two tasks, with the {key} {show(first.get(key))} and "
                    f"{show(own.get(key))}; make a dataset of each"
                )
        return self._numbers.setdefault(json.dumps(own), len(self._numbers))

    def texts(self) -> NDArray[np.str_]:
        return np.array(list(self._numbers))


def _columns(episode: Episode, sparse_masks: bool, tasks: _Tasks) -> dict[str, NDArray[Any]]:
    by_move = ("actions", "rewards", "terminations", "truncations", "players", "probabilities")
    legal: dict[str, NDArray[Any]] = {"masks": episode.masks[:-1]}
    if sparse_masks:
        actions, counts = (
            np.nonzero(legal["masks"])[1].astype(np.int16),
            legal["masks"].sum(axis=1, dtype=np.int32),
        )
        legal = {"legal_actions": actions, "legal_counts": counts}
    if episode.teacher_values is not None:
        legal["teacher_values"] = episode.teacher_values
    return {
        **_named("observations", rows_of(episode.observations, slice(-1))),
        **legal,
        **{name: getattr(episode, name) for name in by_move},
        "lengths": np.array([len(episode.actions)], np.int64),
        "seeds": np.array([-1 if episode.seed is None else episode.seed], np.int64),
        "task_numbers": np.array([tasks.number_of(episode.task)], np.int64),
        **_named("final_observations", rows_of(episode.observations, slice(-1, None))),
    }


def _named(name: str, observations: Any) -> dict[str, NDArray[Any]]:
    if isinstance(observations, dict):
        return {f"{name}.{part}": array for part, array in observations.items()}
    return {name: observations}


def _buffer(episode: Episode, first: Episode) -> Any:
    from minari.data_collector import EpisodeBuffer

    if episode.teacher_values is not None:
        raise InkError("a Minari dataset has no place for a teacher's values; write them as arrays")
    if episode.player_count != 1:
        raise InkError("a Minari dataset holds solo games; write games at a table as arrays")
    if episode.task.to_dict() != first.task.to_dict():
        raise InkError(
            "a Minari dataset names one task, so its games share a level, components and every other option"
        )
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

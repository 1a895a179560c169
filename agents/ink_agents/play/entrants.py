"""An agent as it travels to a worker, and the fingerprint that tells whether it is still the same one."""

import contextlib
import hashlib
import os
import pickle
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import cloudpickle

from ink_agents.envs.tasks import for_task
from ink_agents.loading import as_agent, code_of, weights_of
from ink_agents.play.inputs import files_of_code, files_of_weights
from ink_agents.players.adapters import UserAgent
from ink_agents.players.base import Agent
from ink_agents.players.importing import USER_ERRORS, import_module_of
from ink_agents.weights import weights_file
from ink_env import InkError
from ink_env._checks.messages import show
from ink_env.tasks import SOLO

# The last release that changed what a built-in agent plays with given weights.
MOVES_LAST_CHANGED = "0.1.0"


class Entrant:
    """An agent given by name is loaded anew in each worker. One given as an object is pickled.

    `files` are those that it was made from. With an `env`, it plays that environment's task.
    """

    def __init__(self, given: Any, name: str | None = None, env: str | None = None) -> None:
        self.env = env
        self.source = os.fspath(given) if isinstance(given, str | os.PathLike) else None
        self._given, self._folder = given, os.getcwd()
        self._pickled: bytes | None = None
        weights = weights_of(given) if self.source else None
        is_code = self.source is not None and code_of(self.source) is not None
        with (
            files_of_code() if is_code else contextlib.nullcontext(list[Path]()) as files,
            contextlib.redirect_stdout(sys.stderr),  # a user's module may print as it is imported
        ):
            self._agent: Agent | None = as_agent(given)
        self.files = files + (files_of_weights(weights) if weights else [])
        self.name = name or self._agent.name
        self.fingerprint = _fingerprint(self._agent, given, env)
        if env is not None:
            self._agent = for_task(self._agent, env)

    @property
    def agent(self) -> Agent:
        if self._agent is None:
            self._agent = (
                self._unpack()
                if self._pickled
                else _load_again(self._given, self._folder, self.fingerprint, self.env)
            )
        return self._agent

    @property
    def run_directory(self) -> Path | None:
        path = weights_of(self._given) if self.source else None
        return path if path and path.is_dir() else None

    def pack(self) -> None:
        """Make it ready to be sent to workers, which may be unable to import the program that defines it."""
        if self._pickled or (self.source and not self.source.startswith("__main__:")):
            return
        try:
            self._pickled = cloudpickle.dumps(self._agent)
        except Exception as error:
            try:  # by name: its code uses something like an open file, which each worker must make for itself
                self._pickled = pickle.dumps(self._agent)
            except Exception:
                raise self._cannot_travel(error) from None

    def _unpack(self) -> Agent:
        try:
            return pickle.loads(self._pickled or b"")
        except USER_ERRORS as error:
            raise self._cannot_travel(error) from None

    def _cannot_travel(self, error: BaseException) -> InkError:
        return InkError(
            f"agent {show(self.name)} cannot be sent to workers ({error}); "
            "put it in a file, and name it as module:attribute"
        )

    def __getstate__(self) -> dict[str, Any]:
        self.pack()
        return vars(self) | {"_agent": None, "files": []} | ({"_given": None} if self._pickled else {})


def files_of(entrants: Iterable[Entrant]) -> list[Path]:
    return [file for entrant in entrants for file in entrant.files]


def seat(names: Sequence[str], env: str | None = None) -> list[Entrant]:
    """An entrant for each seat. A name that comes twice is loaded once."""
    entrants = {name: Entrant(name, env=env) for name in dict.fromkeys(names)}
    return [entrants[name] for name in names]


@lru_cache(maxsize=16)
def _load_again(name: str | os.PathLike[str], folder: str, fingerprint: str, env: str | None) -> Agent:
    with contextlib.chdir(folder if os.path.isdir(folder) else "."):
        entrant = Entrant(name, env=env)
    if entrant.fingerprint != fingerprint:
        raise InkError(
            f"agent {show(entrant.name)} is not the same in a worker as when the command began. If it is "
            "still training, copy its weights first; on a cluster, give each node the same files and version"
        )
    return entrant.agent


def _fingerprint(agent: Agent, given: Any, env: str | None) -> str:
    """A digest of the agent's weights and settings, and of the file that defines a user's agent."""
    digest = hashlib.sha256(f"{MOVES_LAST_CHANGED} {type(agent).__name__} {agent.seed}".encode())
    digest.update(b"" if env in (None, SOLO) else f"{env}".encode())
    named = isinstance(given, str | os.PathLike)
    if named and (path := weights_of(given)):
        digest.update(str(getattr(agent, "effort", "")).encode() + weights_file(path).read_bytes())
    else:
        digest.update(agent.name.encode(errors="replace"))
    if named and (code := code_of(given)) and (file := getattr(import_module_of(code), "__file__", None)):
        with contextlib.suppress(OSError):
            digest.update(Path(file).read_bytes())
    if isinstance(agent, UserAgent):
        digest.update(str(getattr(agent.wrapped, "fingerprint", "")).encode(errors="replace"))
        # Not every `state_dict` is torch's. What this misses, the store's replay of stored games finds.
        with contextlib.suppress(Exception):
            for tensor in agent.wrapped.state_dict().values():
                digest.update(tensor.detach().cpu().numpy().tobytes())
    return digest.hexdigest()[:16]

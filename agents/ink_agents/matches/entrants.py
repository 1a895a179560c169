"""An agent as it travels to a worker, with the files that it was made from."""

import contextlib
import multiprocessing.spawn
import os
import pickle
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cloudpickle

from ink_agents.adapters.base import required_parameters
from ink_agents.adapters.importing import USER_ERRORS
from ink_agents.adapters.python import GameAgent
from ink_agents.adapters.text.agent import TextAgent
from ink_agents.agent import Agent
from ink_agents.loading import as_agent, weights_of
from ink_agents.runs import files_of_weights
from ink_env import InkError
from ink_env.checks.messages import show
from ink_env.fingerprints import digest_of, digest_of_file

_GUARD = re.compile(rb"^[ \t]*if\b(?=.*__name__).*__main__", re.MULTILINE)
_MOST_KEPT = 16
_loaded: dict[str, Agent] = {}  # in a worker, by the entrant's token


class Entrant:
    """An agent given by name is loaded anew in each worker. One given as an object is pickled.

    `files` are those that it is known to be made from, which no output may replace.
    """

    def __init__(self, given: Any, name: str | None = None) -> None:
        self.source = os.fspath(given) if isinstance(given, str | os.PathLike) else None
        self._given, self._folder, self._token = given, os.getcwd(), os.urandom(8).hex()
        self._pickled: bytes | None = None
        self._script: str | None = None  # which a worker must import first
        with contextlib.redirect_stdout(sys.stderr):  # a user's module may print as it is imported
            agent = as_agent(given)
        self._agent: Agent | None = agent
        self.name, self.identity = name or agent.name, agent.identity
        self.files = [*map(Path, (*agent.named_files, *agent.source_files))]
        self.files += files_of_weights(self.weights) if self.weights else []
        sources = sorted(str(digest_of_file(path)) for path in agent.source_files)
        self._made_from = self.identity, [*agent.named_files.values()], sources

    @property
    def key(self) -> str:
        """What a store keeps its games under. For a user's code, that is its name and its named files."""
        agent = self.agent
        if self.identity and not agent.is_users:
            return self.identity
        return digest_of((self.source or self.name, agent.seed, self.identity, [*agent.named_files.values()]))

    @property
    def fingerprint(self) -> str | None:
        """What results show of it: nothing, for an object that does not say what it is."""
        return self.key if self.identity or self.source else None

    @property
    def agent(self) -> Agent:
        if self._agent is None:
            if self._token not in _loaded:
                for token in list(_loaded)[:-_MOST_KEPT]:
                    del _loaded[token]
                _loaded[self._token] = self._unpack() if self._pickled else self._load_again()
            self._agent = _loaded[self._token]
        return self._agent

    @property
    def weights(self) -> Path | None:
        """The run directory or the weights file that it was named by."""
        return weights_of(self._given) if self.source else None

    def read_prompts(self) -> None:
        """In `InkText-v0` a function of one argument gets the prompt, unless it calls it `game`."""
        agent = self.agent
        if (
            isinstance(agent, GameAgent)
            and not hasattr(agent.wrapped, "choose")
            and required_parameters(agent.wrapped) != ["game"]
        ):
            self._agent = reader = TextAgent(agent.wrapped, agent.name, agent.seed)
            reader.code, reader.named_files = agent.code, agent.named_files

    def pack(self) -> None:
        """Make it ready to be sent to workers, which may be unable to import the program that defines it."""
        if self._pickled or (self.source and not self.source.startswith("__main__:")):
            return
        try:
            self._pickled = packed(self._agent, f"agent {show(self.name)}")
        except InkError:  # its code uses something like an open file, which each worker must make for itself
            script = getattr(sys.modules["__main__"], "__file__", "")
            self._script = (
                script if os.path.isfile(script) and _GUARD.search(Path(script).read_bytes()) else None
            )
            with contextlib.suppress(Exception):
                self._pickled = pickle.dumps(self._agent) if self._script else None
            if not self._pickled:
                raise

    def _unpack(self) -> Agent:
        try:
            if self._script:
                multiprocessing.spawn.import_main_path(self._script)
            return pickle.loads(self._pickled or b"")
        except USER_ERRORS as error:
            raise _cannot_travel(f"agent {show(self.name)}", error) from None

    def _load_again(self) -> Agent:
        with contextlib.chdir(self._folder if os.path.isdir(self._folder) else "."):
            again = Entrant(self._given)
        if again._made_from != self._made_from:
            raise InkError(
                f"agent {show(again.name)} is not the same in a worker as when the command began. If it is "
                "still training, copy its weights first; on a cluster, give each node the same files"
            )
        return again.agent

    def __getstate__(self) -> dict[str, Any]:
        self.pack()
        return vars(self) | {"_agent": None, "files": []} | ({"_given": None} if self._pickled else {})


def packed(thing: Any, what: str) -> bytes:
    try:
        return cloudpickle.dumps(thing)
    except Exception as error:
        raise _cannot_travel(what, error) from None


def files_of(entrants: Iterable[Entrant]) -> list[Path]:
    return [file for entrant in entrants for file in entrant.files]


def seat(agents: Iterable[Any]) -> list[Entrant]:
    """An entrant for each seat. A user's agent is loaded for each, so that two seats share no memory."""
    built_in: dict[str | None, Entrant] = {}
    seating = []
    for agent in agents:
        entrant = (isinstance(agent, str) and built_in.get(agent)) or Entrant(agent)
        if not entrant.agent.is_users:
            built_in[entrant.source] = entrant
        seating.append(entrant)
    return seating


def _cannot_travel(what: str, error: BaseException) -> InkError:
    return InkError(
        f"{what} cannot be sent to workers ({error}); put it in a file, and name it as module:attribute"
    )

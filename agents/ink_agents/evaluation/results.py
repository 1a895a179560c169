"""Who takes part in a benchmark, on which deals, and the games that they have finished."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from ink_agents.adapters.text.agent import TextAgent
from ink_agents.adapters.text.conversations import Conversations
from ink_agents.agent import track_of
from ink_agents.evaluation.methods import Method
from ink_agents.evaluation.review import Review
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.outcomes import Outcomes
from ink_agents.matches.tasks import as_seen_by, checked_options, default_env, files_of_task, task_for
from ink_agents.runs import holds_run
from ink_env import LEVELS, InkError, Task
from ink_env.checks.containers import as_list, plain_data
from ink_env.checks.messages import show
from ink_env.components import SetChoice
from ink_env.ids import TEXT, task_id
from ink_env.levels import level_name

# Each call of a language model costs time or money, so by default it plays a small benchmark.
SMALL_GAMES, SMALL_LEVEL = 20, "principiante"


class Results:
    """`agents` is one agent, a list of them, or a dict of them by label.

    `may_shrink` says that the user chose no number of games, so that a language model plays only a few.
    """

    def __init__(
        self,
        agents: Any,
        level: str | Sequence[str] | None,
        seeds: range,
        components: SetChoice = None,
        groups: Mapping[str, Sequence[Any]] | None = None,
        env: str | None = None,
        review: Review | None = None,
        env_options: Mapping[str, Any] | None = None,
        may_shrink: bool = False,
    ) -> None:
        self.seeds = seeds
        self.entrants: list[Entrant] = []
        self._given: list[Any] = []
        if isinstance(agents, Mapping):
            for label, agent in agents.items():
                self._enter(agent, str(label))
        else:
            for agent in as_list(agents):
                self._enter(agent)
        self.groups = {name: self._group(name, members) for name, members in (groups or {}).items()}
        if not self.entrants:
            raise InkError("name at least one agent")
        self.env = default_env([each.agent for each in self.entrants]) if env is None else task_id(env)
        for entrant in self.entrants if self.env == TEXT else ():
            entrant.read_prompts()
        readers = [each.name for each in self.entrants if isinstance(each.agent, TextAgent)]
        self.conversations = {name: Conversations() for name in readers}
        if readers and may_shrink:
            self.seeds = seeds[:SMALL_GAMES]
        if readers and level is None and not {"level", "turns"} & {*(env_options or ())}:
            level = SMALL_LEVEL
        grouped = {run for runs in self.groups.values() for run in runs}
        others = [each.name for each in self.entrants if grouped and each.name not in grouped]
        self.methods = [Method(name, runs) for name, runs in self.groups.items()]
        self.methods += [Method(name, [name], is_fixed=True) for name in others]
        self.pairs_agents = True
        self.review = review or Review()
        self._set_tasks(level, components, env_options)
        # By agent and level: the measures of luck of each seed, and the totals of the games analysed.
        self.luck: defaultdict[tuple[str, str], dict[int, list[float]]] = defaultdict(dict)
        self.mistakes: dict[tuple[str, str], dict[str, Any]] = {}
        self.blunders: dict[tuple[str, str], list[dict[str, Any]]] = {}
        self.failures: dict[str, str] = {}
        self._parts = {
            (entrant.name, level): [Outcomes.blank(np.zeros(0, np.int64))]
            for entrant in self.entrants
            for level in self.levels
        }

    def _set_tasks(self, level: Any, components: SetChoice, env_options: Mapping[str, Any] | None) -> None:
        options = checked_options(env_options, level=level, components=components)
        self.options = plain_data({name: (env_options or {}).get(name, options[name]) for name in options})
        agents = [entrant.agent for entrant in self.entrants]
        if "turns" not in options:
            options["level"] = _levels(options.get("level"))
        self.task = task_for(agents, self.env, **options)
        self.task_files = files_of_task(self.task, self.options)
        self.tasks = {name: self.task.replace(level=name) for name in self.task.level or ()}
        self.tasks = self.tasks or {f"{self.task.turns} turns": self.task}
        self.levels = list(self.tasks)
        self._seen = {
            (entrant.name, name): as_seen_by(entrant.agent, task)
            for entrant in self.entrants
            for name, task in self.tasks.items()
        }

    def compare_only(self, methods: list[Method]) -> None:
        """Compare these with each other, and no agent by itself: a study has too many for every pair."""
        self.methods, self.pairs_agents = methods, False
        self.groups = {each.name: each.agents for each in methods if len(each.agents) > 1}

    def task_of(self, entrant: Entrant, level: str) -> Task:
        return self._seen[entrant.name, level]

    def outcomes(self, name: str, level: str) -> Outcomes:
        """The finished games, by seed."""
        joined = Outcomes.join(self._parts[name, level])
        return joined[np.unique(joined.seeds, return_index=True)[1]]

    def _enter(self, agent: Any, label: str | None = None) -> Entrant:
        for given, entrant in zip(self._given, self.entrants, strict=True):
            if label is None and (given is agent or (isinstance(agent, str) and given == agent)):
                return entrant
        entrant = agent if isinstance(agent, Entrant) else Entrant(agent, label)
        track_of(entrant.agent)
        names, name = {each.name for each in self.entrants}, entrant.name
        for number in range(2, len(names) + 2):
            if entrant.name in names:
                entrant.name = f"{name} #{number}"
        self._given.append(agent)
        self.entrants.append(entrant)
        return entrant

    def _group(self, name: str, members: Sequence[Any]) -> list[str]:
        labels = {entrant.name for entrant in self.entrants}
        names = [
            member if isinstance(member, str) and member in labels else self._enter(member).name
            for member in as_list(members)
        ]
        if len(names) < 2:
            raise InkError(f"the group {show(name)} needs at least two runs after its name")
        entrants = {entrant.name: entrant for entrant in self.entrants}
        for one, other in combinations(map(entrants.__getitem__, names), 2):
            if one is other or _origins(one) & _origins(other):
                raise InkError(
                    f"the group {show(name)} has one run twice, as {show(one.name)} and as {show(other.name)}"
                )
        return names


def _origins(entrant: Entrant) -> set[Any]:
    """Two agents that share any of these are not independent runs."""
    folder = entrant.weights and entrant.weights.resolve()
    runs = [each for each in (folder, *folder.parents[:2]) if holds_run(each)] if folder else []
    return {entrant.fingerprint, *runs[:1]} - {None}


def _levels(level: str | Sequence[str] | None) -> list[str]:
    given = [] if level is None else [*as_list(level)]
    chosen = {level_name(each) for each in given if each != "all"}
    return [name for name in LEVELS if name in chosen or not chosen or "all" in given]

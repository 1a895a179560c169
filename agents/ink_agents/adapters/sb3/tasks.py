"""The task that a Stable-Baselines3 model learned in, from its environment or from the note on its spaces."""

from collections.abc import Mapping
from typing import Any

from ink_agents.agent import Agent, Player
from ink_agents.registry import AGENTS
from ink_env import Batch, InkError, Task
from ink_env.checks.messages import show
from ink_env.components import BUILT_IN
from ink_env.encodings import GridEncoding, make_encoding
from ink_env.encodings.grid.window import MAX_WINDOW, MIN_WINDOW
from ink_env.envs.solo import NOTE
from ink_env.ids import DRAFT
from ink_env.movers import Numbers


class AbsentPartner(Agent):
    """Stands for a partner that a saved model names. A file never has code run, so the user must name it."""

    def decide(self, batch: Batch, keys: Numbers) -> Numbers:
        raise self._refusal()

    def start(self, task: Task) -> Player:
        raise self._refusal()

    def _refusal(self) -> InkError:
        return InkError(
            f"the model learned with the partner {show(self.name)}, which is not saved with it; name that "
            "partner with env_options={'partner': ...} or --env-option partner=..., or load the model with "
            "an env that has it"
        )


def task_of(model: Any, live: Task | None, is_wrapped: bool) -> Task | None:
    """`live` is the task of the environment that the model has, if it has one.

    The result leaves out the level and a curriculum's bottles, which are for the benchmark to choose.
    """
    if live:
        reward = None if callable(live.reward) else live.reward
        return Task.of(live.env, encoding=live.encoding, reward=reward, gamma=live.gamma)
    spaces = (getattr(model, name, None) for name in ("observation_space", "action_space"))
    if note := next(filter(None, (getattr(space, NOTE, None) for space in spaces)), None):
        reward = note["reward"] if isinstance(note["reward"], str) else None
        options = {"window": note["window"], "partner": note["partner"] and _partner(note["partner"])}
        return Task.of(note["env"], reward=reward, gamma=note["gamma"], **options)
    return _task_by_actions(model, is_wrapped)


def _partner(noted: Mapping[str, Any]) -> Any:
    if (name := noted["name"]).partition("@")[0] in AGENTS:
        partner = Task.of(DRAFT, partner=BUILT_IN + name).partner
        if partner and partner.identity == noted["fingerprint"]:
            return partner
    return AbsentPartner(name)


def _task_by_actions(model: Any, is_wrapped: bool) -> Task | None:
    """For a model of an earlier release. An action wrapper may hide its encoding, or pass for the draft."""
    count = getattr(getattr(model, "action_space", None), "n", None)
    grids = map(GridEncoding, range(MIN_WINDOW, MAX_WINDOW + 1))
    known = (make_encoding("flat"), *grids, *([] if is_wrapped else [make_encoding("draft")]))
    return next((Task(encoding=each) for each in known if each.action_count == count), None)

"""A Stable-Baselines3 model as an agent. It gets the inputs that it learned from, or it is refused."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ink_agents.adapters.base import parameters_of
from ink_agents.adapters.policies.agent import ObservingAgent
from ink_agents.adapters.sb3.steps import FrameStack, Normalise, steps_of
from ink_agents.adapters.sb3.tasks import task_of
from ink_agents.adapters.sb3.wrappers import ADVICE, TrainingEnv, cannot_know
from ink_agents.agent import Agent, Fault, PolicyModule
from ink_agents.migrations.pickles import upgraded_sb3_model
from ink_env import InkError
from ink_env.checks.messages import show
from ink_env.encodings import Encoding
from ink_env.pieces import MAX_PLAYERS

_LACKS_STATISTICS = (
    "this model learned behind VecNormalize, whose statistics are not saved with it. "
    "Pass them as from_sb3(model, preprocess=VecNormalize.load(path, envs))"
)
_OF_TRAINING = {"env", "_vec_normalize_env", "_logger", "rollout_buffer", "replay_buffer"}


def from_sb3(
    model: Any,
    *,
    deterministic: bool = True,
    name: str = "sb3",
    wrap: Callable[[Any], Any] | None = None,
    preprocess: Any = None,
) -> Agent:
    """An agent that plays a Stable-Baselines3 model which you have loaded, such as a MaskablePPO.

    The agent knows the task that the model learned in, and plays behind the wrappers of the model's
    environment. A loaded model has no environment, so name its wrappers with `wrap` and `preprocess`.

    - `model` is the algorithm object, as `PPO(...)` or `PPO.load(...)` returns it.
    - `deterministic` plays the likeliest action. With False, the agent samples from the policy.
    - `name` labels the agent in results.
    - `wrap` is a function that puts one Gymnasium env in the wrappers that the model learned behind.
    - `preprocess` is the `VecNormalize` that it learned behind, or the outermost of several such wrappers.
      It may also be a function from a batch of observations to what the model takes.

    Raises `InkError` if the model could not be played as it learned. The message says what to pass.
    """
    if not callable(getattr(model, "predict", None)):
        raise InkError(
            f"from_sb3 takes a model that you have loaded, as in from_sb3(MaskablePPO.load(path)), "
            f"not {show(model)}"
        )
    if wrap is not None and not callable(wrap):
        raise InkError(f"wrap is a function from one Gymnasium env to another, not {show(wrap)}")
    if preprocess is not None and not callable(preprocess) and not TrainingEnv(preprocess).layers:
        raise InkError(f"preprocess is a VecNormalize or a function, not {show(preprocess)}")
    played = Sb3Model(model, deterministic, wrap, preprocess)
    return ObservingAgent(played, name, task=played.task)


class Sb3Model:
    """`steps` turn a batch of the wrapped env's observations into the model's, first to last."""

    def __init__(self, model: Any, deterministic: bool, wrap: Any, preprocess: Any) -> None:
        self.model, self.deterministic = model, deterministic
        training = TrainingEnv(getattr(model, "env", None))
        self.wrap = wrap or training.wrap(skipping_observations=callable(preprocess))
        self.steps = [preprocess] if callable(preprocess) else steps_of(_layers(training.layers, preprocess))
        self.task = task_of(model, training.task, is_wrapped=wrap is not None)
        self._is_vouched_for = callable(preprocess) or any(isinstance(each, Normalise) for each in self.steps)
        if wrap is None and not self._is_vouched_for and _learned_normalised(model):
            raise InkError(_LACKS_STATISTICS)
        is_bare = self.wrap is None and not self.steps and hasattr(model, "observation_space")
        if is_bare and not (self.task and _has_the_spaces_of(model, self.task.encoding)):
            raise cannot_know("its spaces are those of none of our environments")

    @property
    def has_memory(self) -> bool:
        is_recurrent = hasattr(getattr(self.model, "policy", None), "lstm_actor")
        return is_recurrent or any(isinstance(step, FrameStack) for step in self.steps)

    def check_spaces(self, observations: spaces.Space[Any], actions: spaces.Space[Any]) -> None:
        if getattr(self.model, "action_space", actions) != actions:
            raise InkError(f"the model's actions are {self.model.action_space}, and not {actions}; {ADVICE}")
        if not self.steps and not _fits(getattr(self.model, "observation_space", observations), observations):
            raise InkError(f"the model's observations have other shapes than the environment's; {ADVICE}")

    def act(self, observations: Any, masks: NDArray[np.bool_], memory: Any) -> tuple[Any, Any]:
        """The memory is the network's state, and the frames of each stack."""
        is_first, (state, frames) = memory is None, memory or (None, dict[int, Any]())
        for index, step in enumerate(self.steps):
            if isinstance(step, FrameStack):
                observations, frames[index] = step.push(observations, frames.get(index))
            else:
                observations = step(observations)
        if is_first and not self._is_vouched_for and _learned_normalised(self.model, observations):
            raise Fault(_LACKS_STATISTICS)
        offered = {
            "action_masks": masks,
            "state": _swapped(state),
            "episode_start": np.full(len(masks), is_first),
        }
        taken = {name: offered[name] for name in parameters_of(self.model.predict).keys() & offered}
        actions, state = self.model.predict(observations, deterministic=self.deterministic, **taken)
        return actions, (_swapped(state), frames)

    def as_module(self) -> PolicyModule:
        from ink_agents.adapters.sb3.logits import Sb3Logits

        network = Sb3Logits(self.model, self.steps, self.deterministic)
        return PolicyModule(
            network, lambda seen, masks: self.act(seen, masks, None)[0], None, network.is_masked
        )

    def __getstate__(self) -> dict[str, Any]:
        """Without what only training needs, some of which cannot be pickled."""
        model = copy.copy(self.model)
        vars(model).update(dict.fromkeys(vars(model).keys() & _OF_TRAINING))
        return vars(self) | {"model": model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded_sb3_model(state))


def _swapped(state: Any) -> Any:
    """A recurrent policy has its games on the second axis, and a memory on the first."""
    return state and tuple(np.ascontiguousarray(part.swapaxes(0, 1)) for part in state)


def _layers(own: list[Any], preprocess: Any) -> list[Any]:
    """The wrappers of whole batches to play behind: the model's `own`, or those that `preprocess` ends."""
    given = TrainingEnv(preprocess).layers
    if len(given) == 1 and type(preprocess) in map(type, own):  # the same wrapper, with other statistics
        return [preprocess if type(layer) is type(preprocess) else layer for layer in own]
    for layer in own if given else ():
        if (
            steps_of([layer])
            and type(layer) not in map(type, given)
            and not _is_added_by_the_model(layer, own)
        ):
            raise InkError(
                f"the model's environment has a {type(layer).__name__} that preprocess lacks, so their order "
                "is unknown; pass the outermost of all the wrappers as preprocess="
            )
    return given or own


def _is_added_by_the_model(layer: Any, own: list[Any]) -> bool:
    """A model puts its images in order by itself, both when it is made and in `predict`."""
    return layer is own[-1] and type(layer).__name__ == "VecTransposeImage"


def _has_the_spaces_of(model: Any, encoding: Encoding) -> bool:
    seen = (encoding.observation_space(players) for players in range(1, MAX_PLAYERS + 1))
    return model.action_space == spaces.Discrete(encoding.action_count) and model.observation_space in seen


def _fits(own: Any, given: Any) -> bool:
    if isinstance(own, spaces.Dict):
        keys = isinstance(given, spaces.Dict) and own.keys() == given.keys()
        return keys and all(_fits(own[key], given[key]) for key in own)
    return own.shape == given.shape or (len(own.shape) == 3 and own.shape == tuple(np.roll(given.shape, 1)))


def _learned_normalised(model: Any, given: Any = None) -> bool:
    """Whether the model learned behind a VecNormalize that the `given` observations have not been through."""
    if not hasattr(model, "get_vec_normalize_env"):
        return False
    from ink_agents.adapters.sb3.internals import last_observations

    seen, had_a_normaliser = last_observations(model)
    learned = had_a_normaliser if seen is None else _leaves(model.observation_space, seen)
    return learned and (given is None or not _leaves(model.observation_space, given))


def _leaves(space: Any, observations: Any) -> bool:
    """VecNormalize keeps the space as it was, and nearly all that it gives lies outside."""
    if isinstance(space, spaces.Dict):
        return any(_leaves(space[key], observations[key]) for key in space)
    return isinstance(space, spaces.Box) and bool(np.min(observations) < space.low.min())

"""A user's torch module as a `GridModule`, with its answers checked."""

import contextlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ink_agents.adapters.base import required_parameters
from ink_agents.adapters.importing import USER_ERRORS, Code, describe
from ink_agents.adapters.networks.base import Arrays, GridModule, Seen, logits_shape
from ink_agents.adapters.networks.lists import Lists
from ink_agents.weights import NotFinite
from ink_env import Batch, InkError
from ink_env.checks.messages import show
from ink_env.encodings import GridEncoding, Legal
from ink_env.seeds import TRAINING_START


def as_grid_module(module: nn.Module, name: str | None = None, code: Code | None = None) -> GridModule:
    """The module itself if it is one of ours, and otherwise the adapter of its form."""
    if isinstance(module, GridModule):
        return module
    form = ListModule if getattr(module, "takes_lists", False) else DenseModule
    return form(module, name or type(module).__name__, code)


class OwnModule(GridModule):
    """Its `state_dict` is the user's module's own, so that the user can load a run's weights into that."""

    def __init__(self, module: nn.Module, name: str, code: Code | None) -> None:
        super().__init__()
        self.module, self.name, self.code = module, name, code
        self.training = module.training
        self.register_state_dict_post_hook(_drop_prefix)
        self.register_load_state_dict_pre_hook(_add_prefix)

    def predict(self, observations: Arrays, legal: Legal) -> tuple[Any, Any]:
        # A tensor that the module caches in inference mode could not be used to learn later.
        with torch.no_grad(), evaluation_mode(self):
            logits, values = (each.cpu().double().numpy() for each in self.evaluate(observations, legal))
        return logits, values

    def _call(self, inputs: list[Any], wanted: tuple[int, ...], count: int) -> tuple[Tensor, Tensor]:
        try:
            with self.code or contextlib.nullcontext():
                answer = self.module(*inputs)
        except USER_ERRORS as error:
            if torch.compiler.is_exporting():
                raise
            given = "an ink_agents.Lists" if self.sparse else _described(inputs[0])
            raise self._fault(f"raised {describe(error)}. It was given {given}") from error
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise self._fault(f"must return two tensors, the logits and the values, and not {_shown(answer)}")
        logits: Any = getattr(answer[0], "logits", answer[0])
        values = answer[1]
        axes = "(L,), one for each legal action" if self.sparse else "(N, actions)"
        for tensor, what, shape in (
            (logits, f"logits of shape {axes}", wanted),
            (values, "values of shape (N,)", (count,)),
        ):
            is_sound = isinstance(tensor, Tensor) and tensor.is_floating_point()
            if not (is_sound and (torch.compiler.is_exporting() or tuple(tensor.shape) == shape)):
                raise self._fault(f"must return {what}, which is {shape} here, and not {_shown(tensor)}")
        return logits, values

    def _fault(self, cause: str) -> InkError:
        return InkError(f"the network {show(self.name)} {cause}")

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return state | {"_modules": {"module": self.code.by_value(self.module)}} if self.code else state


class DenseModule(OwnModule):
    """For a module from the dict of `InkGrid-v0` to logits (N, actions) and values (N,)."""

    sparse = False

    def __init__(self, module: nn.Module, name: str, code: Code | None) -> None:
        super().__init__(module, name, code)
        self._takes_masks = len(required_parameters(module.forward)) > 1

    def judge(self, seen: Seen, games: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        masks = None
        if self._takes_masks:
            masks = games.new_zeros(logits_shape(seen), dtype=torch.bool)
            masks[games, actions] = True
        logits, values = self.masked(seen, masks)
        return logits.flatten().index_select(0, games * logits.shape[1] + actions), values

    def masked(self, observations: Seen, masks: Tensor | None) -> tuple[Tensor, Tensor]:
        # A learner scores a batch again later, so the module must not be able to change it.
        inputs = [
            {name: tensor.clone() for name, tensor in observations.items()},
            *[masks] * self._takes_masks,
        ]
        shape = logits_shape(observations)
        return self._call(inputs, shape, shape[0])


class ListModule(OwnModule):
    """For a module from a `Lists` to logits (L,) and values (N,)."""

    def judge(self, seen: Seen, games: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        return self.score(Lists(seen, games, actions))

    def prepare(self, observations: Arrays, legal: Legal) -> Lists:
        return Lists(*self._inputs(observations, legal))

    def score(self, prepared: Lists) -> tuple[Tensor, Tensor]:
        return self._call([prepared], (prepared.kinds.shape[0],), prepared.vector.shape[0])


@contextlib.contextmanager
def evaluation_mode(network: nn.Module) -> Iterator[None]:
    """Without dropout, and with batch normalisation's running statistics, for a while."""
    training = [module for module in network.modules() if module.training]
    if training:
        network.eval()
    try:
        yield
    finally:
        for module in training:
            module.training = True


def check_outputs(network: GridModule, encoding: GridEncoding) -> None:
    """Try the network on positions of every kind, with and without actions. It learns nothing from them."""
    games = _trial_games()
    seen = network.observe(encoding, games)
    with torch.no_grad(), evaluation_mode(network):
        logits, values = network.evaluate(seen, encoding.legal_actions(games))
        alone = network.values(seen)
    for what, tensor in (("logits of the legal actions", logits), ("values", torch.cat([values, alone]))):
        if not tensor.isfinite().all():
            name = getattr(network, "name", type(network).__name__)
            raise NotFinite(f"the network {show(name)} gave NaN or infinity, and the {what} must be finite")


def check_can_learn(network: OwnModule) -> None:
    """Try a gradient in training mode. That may change the network's buffers, so give it a spare one."""
    for name, tensor in network.state_dict().items():
        if not isinstance(tensor, Tensor) or not tensor.isfinite().all():
            raise network._fault(
                f"has {show(name)} in its state_dict, and a checkpoint holds only finite tensors; "
                "if it is a constant, register it with persistent=False"
            )
    games, encoding = _trial_games(), GridEncoding()
    with torch.enable_grad():
        logits, values = network.train().evaluate(
            network.observe(encoding, games), encoding.legal_actions(games)
        )
        if not logits.requires_grad:
            raise network._fault("cannot learn, since its logits depend on no parameter with a gradient")
        try:
            (logits.sum() + values.sum()).backward()
        except USER_ERRORS as error:
            raise network._fault(f"has no gradient: {describe(error)}") from error
    for name, parameter in network.module.named_parameters():
        if parameter.grad is not None and parameter.grad.is_sparse:
            raise network._fault(
                f"has a sparse gradient for {show(name)}, which Adam cannot take; set sparse=False"
            )
        if parameter.grad is not None and not parameter.grad.isfinite().all():
            raise network._fault(
                f"gave NaN or infinity as the gradient of {show(name)}, which must be finite"
            )


@cache
def _trial_games() -> Batch:
    """The start of a game, whose painting is empty, and one position of each phase that chance reaches."""
    games, found = Batch(8, seed=TRAINING_START), dict[int, Batch]()
    for _ in range(24):
        for row in np.flatnonzero(~games.over):
            found.setdefault(int(games.tables["phase"][row]), games.copy([row]))
        games.step(games.sample())
    return Batch.joined([*found.values(), games.copy(~games.over)])


def _described(observations: Seen) -> str:
    shapes = ", ".join(f"{name!r} of shape {tuple(tensor.shape)}" for name, tensor in observations.items())
    return f"a dict with {shapes}"


def _shown(answer: Any) -> str:
    if isinstance(answer, Tensor):
        return f"a {str(answer.dtype).removeprefix('torch.')} tensor of shape {tuple(answer.shape)}"
    return f"a {type(answer).__name__}" + (f" of {len(answer)}" if isinstance(answer, tuple | list) else "")


def _drop_prefix(_: nn.Module, state: dict[str, Any], prefix: str, __: object) -> None:
    own = {key: state.pop(key) for key in list(state) if key.startswith(f"{prefix}module.")}
    state.update({prefix + key.removeprefix(f"{prefix}module."): value for key, value in own.items()})


def _add_prefix(_: nn.Module, state: dict[str, Any], prefix: str, *__: object) -> None:
    own = {key: state.pop(key) for key in list(state) if key.startswith(prefix)}
    state.update({f"{prefix}module.{key.removeprefix(prefix)}": value for key, value in own.items()})

"""From a torch module to the bytes of an ONNX model, which is then made to play against the original."""

import builtins
import contextlib
import io
import logging
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ink_agents.adapters.modules import as_tensors
from ink_agents.adapters.networks.own import evaluation_mode
from ink_agents.adapters.onnx import (
    LOGITS,
    MASK,
    METADATA_KEY,
    OBSERVATION,
    OnnxPolicy,
    best_actions,
    inputs_of,
)
from ink_agents.agent import cannot_export
from ink_agents.exporting.policy import Policy
from ink_env import Episodes, InkError
from ink_env.checks.numbers import whole_numbers
from ink_env.limits import MAX_BATCH
from ink_env.seeds import VALIDATION_START

GAMES, STEPS = 8, 60  # of random play, in which the two are compared
TIE = 1e-4  # logits this close, for their size, may come out in either order


def faithful_graph(policy: Policy) -> bytes:
    shown = list(_positions(policy))
    with _at_rest(policy.network):
        wanted = [_own_actions(policy, *each) for each in shown]
        content = _graph(policy, *shown[0])
    copy = OnnxPolicy(content, "the exported model")
    for (observations, masks), actions in zip(shown, wanted, strict=True):
        try:
            logits, rows = copy.logits(observations, masks), np.arange(len(masks))
        except Exception as error:
            raise cannot_export(f"its graph fails on other positions ({error})") from error
        best = logits[rows, best_actions(logits, masks if policy.about.masked else None)]
        if not np.allclose(logits[rows, actions], best, rtol=TIE, atol=0):
            raise cannot_export("it does not always play the action with the highest logit of its graph")
    return content


@contextlib.contextmanager
def _at_rest(network: nn.Module) -> Iterator[None]:
    """On the CPU and out of training for a while. A module that has trained cannot always be copied."""
    device = next((tensor.device for tensor in network.parameters()), torch.device("cpu"))
    network.cpu()
    try:
        with evaluation_mode(network):
            yield
    finally:
        network.to(device)


def _positions(policy: Policy) -> Iterator[tuple[Any, Any]]:
    """Observations and masks, in batches of several sizes."""
    episodes, encoding = Episodes(policy.task, GAMES), policy.task.encoding
    episodes.reset(VALIDATION_START)
    going = np.ones(GAMES, np.bool_)
    for step in range(STEPS):
        if not going.any():
            return
        games = episodes.batch.copy(np.flatnonzero(going)[: GAMES - step % GAMES])
        yield encoding.observe(games), encoding.action_masks(games)
        stepped = episodes.step(episodes.sample(), going, observe=False)
        going = going & ~stepped.terminated & ~stepped.truncated


def _own_actions(policy: Policy, observations: Any, masks: Any) -> Any:
    try:
        with torch.no_grad():
            logits = policy.network(as_tensors(observations), torch.tensor(masks))
        if (shape := tuple(logits.shape)) != masks.shape:
            raise ValueError(f"it gives logits of shape {shape}, and not {masks.shape}")
        return whole_numbers(policy.act(observations, masks), len(masks), "the actions")
    except InkError:
        raise
    except Exception as error:
        raise InkError(
            f"the policy does not fit {policy.task.env} ({error}); name its task with env= and env_options="
        ) from error


class _Positional(nn.Module):
    def __init__(self, network: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, inputs: list[Tensor]) -> Tensor:
        parts = dict(zip(self.names, inputs, strict=True))
        masks = parts.pop(MASK)
        with _traceable():
            return self.network(parts.get(OBSERVATION, parts), masks)


@contextlib.contextmanager
def _traceable() -> Iterator[None]:
    """Let two common habits become a graph, as torch's exporter itself does for `min` and `max`.

    Python's `len` would fix the number of games, and a distribution would branch to check its logits.
    """
    length, distributions = builtins.len, torch.distributions.Distribution
    validates = distributions._validate_args
    builtins.len = lambda sized: sized.shape[0] if isinstance(sized, Tensor) else length(sized)
    distributions.set_default_validate_args(False)
    try:
        yield
    finally:
        builtins.len = length
        distributions.set_default_validate_args(validates)


def _graph(policy: Policy, observations: Any, masks: Any) -> bytes:
    inputs, games = (
        inputs_of(as_tensors(observations)) | {MASK: torch.tensor(masks)},
        torch.export.Dim("games", max=MAX_BATCH),  # or the bounds of sizes that follow from it overflow
    )
    try:
        with _quietly():
            program = torch.onnx.export(
                _Positional(policy.network, list(inputs)).eval(),
                (list(inputs.values()),),
                input_names=list(inputs),
                output_names=[LOGITS],
                dynamic_shapes=([{0: games}] * len(inputs),),
                dynamo=True,
                verbose=False,
            )
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise cannot_export(f"torch cannot turn it into a graph ({cause})") from error
    assert program
    if any(each.shape and isinstance(each.shape[0], int) for each in program.model.graph.inputs):
        raise cannot_export(
            "its forward fixes the number of games, as a loop over the batch or int(x.shape[0]) does, "
            "and the file must take any number"
        )
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of the author's files
    about = policy.about.model_copy(update={"task": policy.task.to_dict()})
    program.model.metadata_props[METADATA_KEY] = about.model_dump_json(exclude_none=True)
    return program.model_proto.SerializeToString()


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter reports on its own workings, in three ways."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.ERROR)
        yield

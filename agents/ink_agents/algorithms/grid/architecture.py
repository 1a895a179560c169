"""Which network a run of the grid has, and how to build it: one of our two, or a user's."""

import contextlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ink_agents.adapters.importing import USER_ERRORS, Bound, describe, is_reference
from ink_agents.planning import Evaluator
from ink_agents.registry import resolved
from ink_agents.weights import Tensors, Weights
from ink_env import InkError
from ink_env.checks.libraries import require
from ink_env.checks.messages import show
from ink_env.encodings import GridEncoding

if TYPE_CHECKING:
    from ink_agents.adapters.networks.base import GridModule

DESIGN = 1  # the version of our networks' layers, stored with the weights
MAX_WIDTH, MAX_DEPTH = 512, 16
WIDTHS = {"cnn": 32, "zero": 64}  # our networks, each with its usual width
USUAL_DEPTH = 1
_OURS = "ink_agents.algorithms"
_STEMS = {"cnn": "Grid", "zero": "Zero"}  # of the names of their classes
_CNN_WIDTH_TENSOR = "cell_out.bias"


class Architecture(NamedTuple):
    """`network` is "cnn", "zero" or a user's `module:Class`, which `maker` builds from `options`.

    Only our networks have a `width`, and only that of `zero` has a `depth`.
    """

    network: str
    width: int = 0
    depth: int = 0
    options: Mapping[str, Any] | None = None
    maker: Any = None

    @classmethod
    def of(cls, weights: Weights) -> "Architecture":
        """The one that the weights were saved from. A user's has the `maker` that was named for them."""
        settings = weights.settings
        if "network" not in settings and weights.kind == "cnn":  # from before release 0.4.0
            width = len(weights.tensor(_CNN_WIDTH_TENSOR, (None,)))
            settings = {"network": "cnn", "width": width, "depth": 0} | settings
        design, network, width, depth = (
            settings.get(key, -1) for key in ("design", "network", "width", "depth")
        )
        if design == DESIGN and isinstance(network, str):
            if is_reference(network) and isinstance(options := settings.get("network_options"), dict):
                return cls(network, options=options, maker=weights.maker)
            is_whole = type(width) is type(depth) is int
            if network in WIDTHS and is_whole and 2 <= width <= MAX_WIDTH and 0 <= depth <= MAX_DEPTH:
                return cls(network, width, depth)
        raise InkError(
            f"{weights.path}: this release knows grid networks of design {DESIGN}, "
            f"2 to {MAX_WIDTH} wide and up to {MAX_DEPTH} deep"
        )

    @property
    def is_own(self) -> bool:
        return self.network not in WIDTHS

    def keys(self) -> dict[str, Any]:
        """The keys of a config's table that choose it."""
        if self.is_own:
            return {"network": self.network, "network_options": dict(self.options or {})}
        depth = {"depth": self.depth} if self.network == "zero" else {}
        return {"network": self.network, "width": self.width, **depth}

    def to_dict(self) -> dict[str, Any]:
        """What its weights file keeps of it, for `of`."""
        return {"design": DESIGN, **self.keys()} | ({} if self.is_own else {"depth": self.depth})

    def build(self) -> "GridModule":
        """A new network in float32, with weights from torch's random numbers."""
        require("train", "torch")
        if self.is_own:
            return self._own()
        return resolved(f"{_OURS}.{self.network}.network:{_STEMS[self.network]}Network")(*self._sizes)

    def module(self, tensors: Tensors | None = None) -> "GridModule":
        """A network with these weights, in evaluation mode. It leaves torch's random numbers alone."""
        require("train", "torch")
        import torch

        with torch.random.fork_rng(devices=[]):
            network = self.build()
        if tensors is not None:
            network.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})
        return network.eval()

    def check_can_learn(self) -> None:
        """Refuse a user's network that cannot be built, breaks the contract or has no gradient."""
        if self.is_own:
            import torch

            from ink_agents.adapters.networks.own import OwnModule, check_can_learn

            with torch.random.fork_rng(devices=[]):
                if isinstance(spare := self.build(), OwnModule):
                    check_can_learn(spare)

    def checked(self, weights: Weights) -> Tensors:
        """The tensors of `weights`, if they are those of this network."""
        if self.is_own:
            return weights.fitting(self.module().state_dict())
        return weights.checked(resolved(f"{_OURS}.{self.network}.layers:shapes_of")(*self._sizes))

    def evaluator(self, tensors: Tensors, afterstates: bool = True) -> Evaluator:
        """The network with these weights, for play. Ours are kernels, which answer alike in any batch."""
        if self.is_own:
            module = self.module(tensors)
            return Evaluator(module.predict, sparse=module.sparse, afterstates=afterstates)
        kernel = resolved(f"{_OURS}.{self.network}.kernel:{_STEMS[self.network]}Kernel")
        return Evaluator(kernel(tensors, *self._sizes), sparse=True, afterstates=afterstates)

    @property
    def _sizes(self) -> tuple[int, ...]:
        return (self.width, self.depth) if self.network == "zero" else (self.width,)

    def _own(self) -> "GridModule":
        from torch import nn

        from ink_agents.adapters.networks.own import as_grid_module, check_outputs

        options, name = dict(self.options or {}), self.network
        try:
            made = self.maker(**options)
        except USER_ERRORS as error:
            given = f"with the network_options {show(options)}" if options else "without network_options"
            raise InkError(f"the network {show(name)} cannot be built {given}: {describe(error)}") from error
        if not isinstance(made, nn.Module):
            raise InkError(f"the network {show(name)} must be a torch.nn.Module, and it made {show(made)}")
        code = self.maker.code if isinstance(self.maker, Bound) else None
        with code or contextlib.nullcontext():
            network = as_grid_module(made.float(), name, code)
        check_outputs(network, GridEncoding())  # which also gives lazy layers their shapes
        return network

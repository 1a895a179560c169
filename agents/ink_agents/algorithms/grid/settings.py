"""The keys that choose a network, which the tables of `cnn`, `zero`, `bc` and `sb3` share."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from ink_agents.adapters.importing import is_reference
from ink_agents.adapters.learners import import_network, kind_of
from ink_agents.algorithms.grid.architecture import MAX_DEPTH, MAX_WIDTH, USUAL_DEPTH, WIDTHS, Architecture
from ink_agents.training.settings import Settings
from ink_agents.weights import as_json
from ink_env.checks.messages import show
from ink_env.errors import InkError

NETWORK = (
    "The network that learns: `cnn` or `zero` for one of ours, or your own torch module as `file.py:Class` "
    "or `module:Class`. A warm start brings its own, though yours must always be named."
)
WIDTH = "The number of channels of our networks. More can learn more, and take longer."
DEPTH = "The number of residual blocks of the network `zero`. More can learn more, and take longer."


def _network(value: object) -> str:
    name = value.strip() if isinstance(value, str) else ""
    if not is_reference(name) and name.lower() not in WIDTHS:
        raise InkError(f"must be 'cnn', 'zero' or your own file.py:Class, not {show(value)}")
    return name if is_reference(name) else name.lower()


def _options(value: object) -> dict[str, Any] | None:
    if value is None:
        return None
    if not isinstance(value, Mapping) or not all(
        isinstance(key, str) and key.isidentifier() for key in value
    ):
        raise InkError(f"must be a table of the arguments of the network's class, not {show(value)}")
    options = json.loads(as_json(dict(value), "they"))
    if not _fits_toml(options):
        raise InkError(
            f"must be finite numbers, text, true, false, or lists or tables of those: {show(value)}"
        )
    return options or None


def _fits_toml(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_fits_toml, value.values() if isinstance(value, dict) else value))
    return value is not None and (not isinstance(value, float) or abs(value) < float("inf"))


NetworkName = Annotated[str, BeforeValidator(_network)]


class NetworkSettings(Settings):
    """The keys that release 0.4.0 added are unset by default, so that older studies still know their runs."""

    network: NetworkName | None = Field(None, description=f"{NETWORK} If it is unset, it is `cnn`.")
    network_options: Annotated[dict[str, Any] | None, BeforeValidator(_options)] = Field(
        None,
        description="The keyword arguments with which your network's class is called, as in "
        "`network_options.channels = 64`. Our networks take only `width` and `depth`.",
    )
    width: int | None = Field(
        None, ge=2, le=MAX_WIDTH, description=f"{WIDTH} If it is unset, it is 32 for `cnn` and 64 for `zero`."
    )
    depth: int | None = Field(None, ge=0, le=MAX_DEPTH, description=f"{DEPTH} If it is unset, it is 1.")

    @model_validator(mode="before")
    @classmethod
    def _with_our_options_as_keys(cls, table: Any) -> Any:
        options = table.get("network_options") if isinstance(table, dict) else None
        if not isinstance(options, Mapping) or is_reference(str(table.get("network")).strip()):
            return table
        for key, value in options.items():
            if key not in ("width", "depth"):
                raise InkError(
                    f"our networks take only width and depth as network_options, not {show(key)}; "
                    "name your own with the key network"
                )
            if table.get(key, value) != value:
                raise InkError(
                    f"{key} is {table[key]} and network_options.{key} is {value}; give one of them"
                )
        return {key: value for key, value in table.items() if key != "network_options"} | dict(options)

    def architecture(self) -> Architecture:
        """The network that these keys choose. It imports the code of a user's."""
        name = self.network or "cnn"
        if name not in WIDTHS:
            return Architecture(kind_of(name), options=self.network_options, maker=import_network(name))
        depth = USUAL_DEPTH if self.depth is None else self.depth
        return Architecture(name, self.width or WIDTHS[name], depth)

    def unused(self) -> dict[str, str]:
        """The keys that the chosen network ignores, each with when."""
        if self.network == "zero":
            return {}
        if self.network in (None, "cnn"):
            return {"depth": "in the network of cnn"}
        return dict.fromkeys(("width", "depth"), "in your own network, which takes network_options")

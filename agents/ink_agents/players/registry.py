"""The built-in agents. To add one, write its file and give it a line here."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

TRAINED = Path(__file__).parents[1] / "trained"


@dataclass(frozen=True)
class BuiltIn:
    """An agent that learned is made as `Class(weights, seed, name)`, and any other as `Class(seed)`."""

    home: str  # `module:Class` under `players`, imported on first use since each brings its own kernels
    kind: str | None = None  # of the weights that it plays with
    weights: str | None = None  # the shipped ones, in `trained/`
    searches: bool = False  # whether it also takes an `effort`

    def agent_class(self) -> Any:
        return resolve_name(f"{__package__}.{self.home}")


# From the weakest to the strongest.
AGENTS = {
    "random": BuiltIn("random:RandomAgent"),
    "greedy": BuiltIn("heuristic:GreedyAgent"),
    "heuristic": BuiltIn("heuristic:HeuristicAgent"),
    "cnn": BuiltIn("cnn:CnnAgent", "cnn", "cnn.safetensors"),
    "ppo": BuiltIn("ppo:PpoAgent", "ppo", "ppo.safetensors"),
    "zero": BuiltIn("zero:ZeroAgent", "zero", "zero.safetensors", searches=True),
    "value-v1": BuiltIn("value:ValueAgent", "value", "value-v1.safetensors"),  # release 0.1.0's, for good
    "value-v2": BuiltIn("value:ValueAgent", "value", "value-v2.safetensors"),  # and 0.2.0's
    "value": BuiltIn("value:ValueAgent", "value", "champion.safetensors"),
    "champion": BuiltIn("champion:ChampionAgent", "value", "champion.safetensors", searches=True),
}

"""The `[sb3]` table of a config. A key that is left out has Stable-Baselines3's own default."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ink_agents.algorithms.grid.settings import NetworkName, NetworkSettings
from ink_env.checks.messages import show
from ink_env.errors import InkError
from ink_env.ids import DRAFT, GRID, env_id

MODELS = ("PPO", "MaskablePPO", "A2C", "DQN")
# With the library's defaults, a rollout of the grid takes gigabytes, and learning from it takes ten passes.
GRID_RECIPE = {
    "model": "MaskablePPO",
    "env": GRID,
    "envs": 128,
    "n_steps": 16,
    "batch_size": 256,
    "n_epochs": 1,
    "learning_rate": 0.003,
    "gamma": 1.0,
    "gae_lambda": 0.65,
    "ent_coef": 0.02,
    "vf_coef": 1.0,
    "max_grad_norm": 1.0,
}


def _passed_on(meaning: str) -> str:
    return f"{meaning} It is the algorithm's argument of this name, and has the library's default if unset."


def _model(value: object) -> str:
    for name in MODELS:
        if isinstance(value, str) and value.strip().lower() == name.lower():
            return name
    raise InkError(f"must be one of {', '.join(MODELS)}, not {show(value)}")


class Sb3Settings(NetworkSettings):
    network: NetworkName | None = Field(
        None,
        description="The network of `GridPolicy`: `cnn`, `zero` or your own torch module as `file.py:Class`. "
        "If it is set, the keys that you leave out follow the recipe for MaskablePPO in InkGrid-v0, and not "
        "the library's defaults.",
    )
    model: Annotated[str, BeforeValidator(_model)] = Field(
        "PPO", description=f"The algorithm, which is one of {', '.join(MODELS)}."
    )
    env: Annotated[str, BeforeValidator(env_id)] = Field(
        DRAFT,
        description="The id of the environment to learn in. A benchmark of the run plays the same task.",
    )
    envs: int = Field(8, ge=1, le=4096, description="The number of games played at once.")
    net_arch: list[Annotated[int, Field(ge=1, le=4096)]] | None = Field(
        None,
        max_length=8,
        description="The sizes of the hidden layers of the library's own policies. "
        "If it is unset, they are the library's.",
    )

    learning_rate: float | None = Field(
        None,
        gt=0,
        le=1,
        description=_passed_on("The optimiser's learning rate, which stays the same throughout."),
    )
    gamma: float | None = Field(None, ge=0, le=1, description=_passed_on("The discount for each step."))
    max_grad_norm: float | None = Field(
        None, gt=0, le=1000, description=_passed_on("The norm above which a gradient is scaled down.")
    )
    batch_size: int | None = Field(
        None, ge=2, le=1 << 20, description=_passed_on("The number of steps in a minibatch.")
    )
    n_steps: int | None = Field(
        None, ge=2, le=1 << 20, description=_passed_on("The number of steps of each game in a rollout.")
    )
    n_epochs: int | None = Field(
        None, ge=1, le=1000, description=_passed_on("The number of PPO's passes over each rollout.")
    )
    gae_lambda: float | None = Field(
        None, ge=0, le=1, description=_passed_on("The λ of generalised advantage estimation.")
    )
    clip_range: float | None = Field(
        None, gt=0, le=10, description=_passed_on("How far PPO may move the probability ratio from 1.")
    )
    ent_coef: float | None = Field(
        None, ge=0, le=10, description=_passed_on("The weight of the entropy bonus.")
    )
    vf_coef: float | None = Field(
        None, ge=0, le=1000, description=_passed_on("The weight of the critic's loss.")
    )
    buffer_size: int | None = Field(
        None, ge=1, le=10**8, description=_passed_on("The number of steps that DQN remembers.")
    )
    learning_starts: int | None = Field(
        None, ge=0, le=10**9, description=_passed_on("The number of steps that DQN plays before it learns.")
    )
    train_freq: int | None = Field(
        None, ge=1, le=1 << 20, description=_passed_on("The number of steps between DQN's updates.")
    )
    gradient_steps: int | None = Field(
        None,
        ge=-1,
        le=1 << 20,
        description=_passed_on(
            "The gradient steps in each update of DQN, or -1 for one for each step played."
        ),
    )
    target_update_interval: int | None = Field(
        None,
        ge=1,
        le=10**9,
        description=_passed_on("The number of steps between updates of DQN's target network."),
    )
    exploration_fraction: float | None = Field(
        None,
        gt=0,
        le=1,
        description=_passed_on("The share of the budget over which DQN's exploration falls."),
    )
    exploration_final_eps: float | None = Field(
        None, ge=0, le=1, description=_passed_on("DQN's final chance of a random action.")
    )

    def arguments(self) -> dict[str, Any]:
        """Those that are given for the algorithm's constructor, under its own names."""
        return self.model_dump(
            exclude_none=True, exclude={"model", "env", "envs", "net_arch", *NetworkSettings.model_fields}
        )

"""The `[cnn]` table of a config."""

from pydantic import Field

from ink_agents.algorithms.grid.settings import WIDTH, NetworkSettings
from ink_agents.algorithms.league import OPPONENT_EVERY, OPPONENTS


class CnnSettings(NetworkSettings):
    width: int = Field(32, ge=2, le=512, description=f"{WIDTH} With the network `zero`, the default is 64.")
    num_envs: int = Field(
        256,
        ge=1,
        le=4096,
        description="The number of games played at once, which `ppo` calls `envs`. "
        "One step of them all is a minibatch.",
    )
    num_steps: int = Field(
        16,
        ge=1,
        le=1024,
        description="The number of steps of each game in a rollout. More make the returns longer.",
    )
    update_epochs: int = Field(
        1,
        ge=1,
        le=100,
        description="The number of passes over each rollout. More learn more from a step, and take longer.",
    )
    learning_rate: float = Field(
        0.003,
        gt=0,
        le=1,
        description="Adam's learning rate at the start. It falls linearly to 0. Lower it to fine-tune.",
    )
    gamma: float = Field(
        1.0, ge=0, le=1, description="The discount for each step. Below 1, it favours early progress."
    )
    gae_lambda: float = Field(
        0.65,
        ge=0,
        le=1,
        description="The λ of generalised advantage estimation. Raise it to trust the critic less.",
    )
    clip_coef: float = Field(
        0.2,
        gt=0,
        le=10,
        description="How far an update may move the probability ratio from 1. `ppo` calls this `clip_range`.",
    )
    ent_coef: float = Field(
        0.02, ge=0, le=10, description="The weight of the entropy bonus. Raise it to explore more."
    )
    vf_coef: float = Field(
        2.0, ge=0, le=1000, description="The weight of the critic's loss beside the policy's."
    )
    max_grad_norm: float = Field(
        1.0, gt=0, le=1000, description="The norm above which a gradient is scaled down."
    )
    opponents: int | None = Field(None, ge=1, le=100, description=f"{OPPONENTS} If it is unset, it is 4.")
    opponent_every: int | None = Field(
        None, ge=1, le=1_000_000, description=f"{OPPONENT_EVERY} If it is unset, it is 25."
    )

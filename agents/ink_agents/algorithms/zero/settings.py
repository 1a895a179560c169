"""The `[zero]` table of a config."""

from typing import Literal

from pydantic import Field

from ink_agents.training.settings import Settings


class ZeroSettings(Settings):
    network: Literal["zero", "cnn"] = Field("zero", description="whose design; a warm start brings its own")
    width: int = Field(64, ge=2, le=512, description="channels of the network")
    depth: int = Field(1, ge=0, le=16, description="residual layers of zero's network")
    actors: int = Field(2, ge=1, le=1024, description="batches of games, which threads or workers share out")
    num_envs: int = Field(128, ge=1, le=4096, description="games in each batch")
    num_steps: int = Field(16, ge=1, le=1024, description="steps of each game in a round")
    search_width: int = Field(4, ge=2, le=256, description="actions that a search tries at its root")
    noise: float = Field(0.2, ge=0, le=100, description="the scale of the Gumbel noise that chooses them")
    margin: float = Field(6.0, gt=0, le=1000, description="how far an action's logit may trail, and be tried")
    prior_weight: float = Field(
        0.01,
        ge=0,
        le=100,
        description="The weight of an action's policy logit when the search ranks actions by value. "
        "Raise it to trust the policy more.",
    )
    gamma: float = Field(0.99, ge=0, le=1, description="the discount; below 1, it favours early progress")
    trace_decay: float = Field(0.7, ge=0, le=1, description="λ of the critic's returns, for each step")
    memory: int = Field(
        100_000, ge=1, le=1_000_000, description="the most positions that are kept to learn from"
    )
    batch_size: int = Field(512, ge=1, le=65_536, description="positions in a gradient step")
    reuse: float = Field(2.0, gt=0, le=100, description="how often a position is learned from, on average")
    learning_rate: float = Field(0.006, gt=0, le=1, description="at the start; it falls linearly to 0")
    averaging: float = Field(
        0.1, gt=0, le=1, description="how far the weights that play move to the learned ones in a round"
    )
    weight_decay: float = Field(0.04, ge=0, le=1, description="of the hidden layers")
    value_weight: float = Field(30.0, ge=0, le=1000, description="the weight of the critic's loss")
    max_grad_norm: float = Field(2.0, gt=0, le=1000, description="the clip of the gradient's norm")

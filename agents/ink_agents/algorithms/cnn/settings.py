"""The `[cnn]` table of a config."""

from pydantic import Field

from ink_agents.training.settings import Settings


class CnnSettings(Settings):
    num_envs: int = Field(
        256,
        ge=1,
        le=4096,
        description="The number of games played at once, which `ppo` calls `envs`. "
        "One step of them all is a minibatch.",
    )
    num_steps: int = Field(16, ge=1, le=1024, description="steps of each game in a rollout")
    update_epochs: int = Field(1, ge=1, le=100, description="passes over each rollout")
    width: int = Field(32, ge=2, le=512, description="channels of the network")
    learning_rate: float = Field(0.003, gt=0, le=1, description="Adam's at the start; it falls linearly to 0")
    gamma: float = Field(1.0, ge=0, le=1, description="the discount")
    gae_lambda: float = Field(0.65, ge=0, le=1, description="λ of generalised advantage estimation")
    clip_coef: float = Field(
        0.2,
        gt=0,
        le=10,
        description="How far an update may move the probability ratio from 1. `ppo` calls this `clip_range`.",
    )
    ent_coef: float = Field(0.02, ge=0, le=10, description="the weight of the entropy bonus")
    vf_coef: float = Field(2.0, ge=0, le=1000, description="the weight of the value loss")
    max_grad_norm: float = Field(1.0, gt=0, le=1000, description="the clip of the gradient's norm")

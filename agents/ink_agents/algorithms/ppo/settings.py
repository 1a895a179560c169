"""The `[ppo]` table of a config."""

from pydantic import Field

from ink_agents.training.settings import Settings


class PpoSettings(Settings):
    envs: int = Field(
        512,
        ge=2,
        le=16_384,
        description="The number of games played at once, which `cnn` calls `num_envs`. "
        "One step of them all is a minibatch.",
    )
    rollout_steps: int = Field(4, ge=1, le=1024, description="steps of each game between updates")
    epochs: int = Field(1, ge=1, le=100, description="passes over each rollout")
    draws: int = Field(8, ge=2, le=64, description="candidates sampled to stand for each decision's softmax")
    width: int = Field(32, ge=1, le=256, description="hidden units of the policy")
    critic_width: int = Field(48, ge=1, le=1024, description="hidden units of the critic")
    learning_rate: float = Field(0.008, gt=0, le=1, description="Adam's, at the start")
    final_learning_rate: float = Field(
        0.0001, ge=0, le=1, description="the rate at the end; it falls linearly"
    )
    clip_range: float = Field(
        0.2,
        gt=0,
        le=10,
        description="How far an update may move the probability ratio from 1. `cnn` calls this `clip_coef`.",
    )
    entropy: float = Field(0.12, ge=0, le=10, description="weight of the entropy bonus, at the start")
    final_entropy: float = Field(0.02, ge=0, le=10, description="that weight at the end of the budget")
    gae_lambda: float = Field(0.85, ge=0, le=1, description="how far later steps count in a return")
    luck_weight: float = Field(
        0.2, ge=0, le=1, description="share of the return residual that counts in the advantage"
    )
    win_bonus: float = Field(0.5, ge=0, le=100, description="for a win; placing every bottle pays 1")
    spare_turn_bonus: float = Field(0.07, ge=0, le=100, description="for each turn left at a solo win")
    turn_cost: float = Field(
        0.0, ge=0, le=100, description="at a table, where it is 0.07 by default: charged for each turn"
    )
    opponents: int = Field(
        8, ge=1, le=100, description="at a table: earlier checkpoints kept to play against"
    )
    opponent_every: int = Field(10, ge=1, le=1_000_000, description="at a table: updates between checkpoints")

"""The `[ppo]` table of a config."""

from pydantic import Field

from ink_agents.algorithms.league import OPPONENT_EVERY, OPPONENTS
from ink_agents.training.settings import Settings


class PpoSettings(Settings):
    envs: int = Field(
        512,
        ge=2,
        le=16_384,
        description="The number of games played at once, which `cnn` calls `num_envs`. "
        "One step of them all is a minibatch.",
    )
    rollout_steps: int = Field(
        4,
        ge=1,
        le=1024,
        description="The number of steps of each game in a rollout, which `cnn` calls `num_steps`. More "
        "make the returns longer, and the updates rarer.",
    )
    epochs: int = Field(
        1,
        ge=1,
        le=100,
        description="The number of passes over each rollout. More learn more from a step, and take longer.",
    )
    draws: int = Field(
        8,
        ge=2,
        le=64,
        description="The number of candidate moves that are sampled to stand for each decision's softmax. "
        "More give a less noisy gradient, and take longer.",
    )
    width: int = Field(
        32,
        ge=1,
        le=256,
        description="The number of hidden units of the policy. More can learn more, and play more slowly.",
    )
    critic_width: int = Field(
        48,
        ge=1,
        le=1024,
        description="The number of hidden units of the critic. More can learn more, and take longer.",
    )
    learning_rate: float = Field(
        0.008, gt=0, le=1, description="Adam's learning rate at the start. Lower it to fine-tune."
    )
    final_learning_rate: float = Field(
        0.0001,
        ge=0,
        le=1,
        description="The learning rate at the end of the budget. The rate falls linearly to it.",
    )
    clip_range: float = Field(
        0.2,
        gt=0,
        le=10,
        description="How far an update may move the probability ratio from 1. `cnn` calls this `clip_coef`.",
    )
    entropy: float = Field(
        0.12,
        ge=0,
        le=10,
        description="The weight of the entropy bonus at the start. Raise it to explore more.",
    )
    final_entropy: float = Field(
        0.02,
        ge=0,
        le=10,
        description="The weight of the entropy bonus at the end of the budget. The weight moves linearly to "
        "it.",
    )
    gae_lambda: float = Field(
        0.85,
        ge=0,
        le=1,
        description="The λ of the critic's returns. Raise it to let later steps count for more, and to "
        "trust the critic less.",
    )
    luck_weight: float = Field(
        0.2,
        ge=0,
        le=1,
        description="The share of the gap between an action's return and its value that counts in its "
        "advantage. Most of that gap is luck, so a higher share is less biased but noisier.",
    )
    win_bonus: float = Field(
        0.5,
        ge=0,
        le=100,
        description="The reward for a win. For comparison, placing every bottle pays 1 in all.",
    )
    spare_turn_bonus: float = Field(
        0.07,
        ge=0,
        le=100,
        description="The reward for each turn that a solo win leaves unused. Raise it to favour quick wins.",
    )
    turn_cost: float = Field(
        0.0,
        ge=0,
        le=100,
        description="At a table, the reward that each turn costs, so that slow play does not pay. There it "
        "is 0.07 by default.",
    )
    opponents: int = Field(8, ge=1, le=100, description=OPPONENTS)
    opponent_every: int = Field(10, ge=1, le=1_000_000, description=OPPONENT_EVERY)

"""The [value] table of a config."""

from typing import Self

from pydantic import Field, ValidationInfo, model_validator

from ink_agents.training.settings import Settings
from ink_env.errors import InkError


class ValueSettings(Settings):
    design: int = Field(
        3, ge=1, le=3, description="The set of features that the network reads. Each adds to the one before."
    )
    width: int = Field(
        64,
        ge=64,
        le=256,
        multiple_of=64,
        description="The length of each feature's embedding. Longer ones can learn more, and play more "
        "slowly.",
    )
    hidden: int = Field(
        64,
        ge=64,
        le=256,
        multiple_of=64,
        description="The number of units in each dense layer. More can learn more, and play more slowly.",
    )
    games_per_round: int = Field(
        64,
        ge=1,
        le=65_536,
        description="The number of games between two rounds of learning. A worker takes 32 at a time, so "
        "raise it to use more than two.",
    )
    warm_up_games: int = Field(
        1024,
        ge=0,
        le=10**9,
        description="The number of first games that `heuristic`, or the config's `teacher`, plays in place "
        "of the untrained network.",
    )
    shortlist: int = Field(
        16,
        ge=1,
        le=128,
        description="The number of macro-actions that the network judges for a decision in training. More "
        "play better, and take longer. The trained agent judges 48.",
    )
    per_tile: int = Field(
        6,
        ge=1,
        le=32,
        description="The most placements of one tile that the shortlist may hold in training. Lower it to "
        "compare more tiles. The trained agent allows 16.",
    )
    trace_decay: float = Field(
        0.85,
        ge=0,
        le=1,
        description="The λ of TD(λ) at the start. With a low one, the network learns far more slowly.",
    )
    final_trace_decay: float = Field(
        0.6,
        ge=0,
        le=1,
        description="The λ at the end of the budget, to which it moves linearly. A lower one gives less "
        "noisy targets.",
    )
    memory: int = Field(
        100_000,
        ge=1,
        le=10**7,
        description="The number of the newest afterstates that are kept to learn from. More give more "
        "varied batches, and older ones.",
    )
    reuse: float = Field(
        2.5,
        gt=0,
        le=100,
        description="How often each afterstate is learned from, on average. Raise it where learning is "
        "cheap beside play, as on a GPU.",
    )
    batch_size: int = Field(
        1024, ge=1, le=65_536, description="The number of afterstates in a gradient step."
    )
    learning_rate: float = Field(
        0.002, gt=0, le=1, description="The learning rate at the start. Lower it to fine-tune."
    )
    final_learning_rate: float = Field(
        0.00002,
        ge=0,
        le=1,
        description="The learning rate at the end of the budget. The rate falls linearly to it.",
    )
    weight_decay: float = Field(
        0.04, ge=0, le=10, description="The optimisers' weight decay. Raise it if a run overfits."
    )
    margin_loss: float = Field(
        0.25,
        ge=0,
        le=100,
        description="The weight of the margin's loss beside that of the win. The margin is the number of "
        "turns to spare or to lack.",
    )
    averaging: float = Field(
        0.03,
        gt=0,
        le=1,
        description="How far the weights that play move towards the learned ones in a round. At 1 they are "
        "the same.",
    )

    @model_validator(mode="after")
    def _check_design(self, info: ValidationInfo) -> Self:
        is_warm = (info.context or {}).get("is_warm")  # then the weights decide the design
        if not is_warm and self.design == 1 and (self.width, self.hidden) != (64, 64):
            raise InkError("design 1 is always 64 wide; set design = 2 or 3 for another width or hidden")
        return self

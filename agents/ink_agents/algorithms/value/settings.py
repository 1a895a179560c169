"""The [value] table of a config."""

from typing import Self

from pydantic import Field, ValidationInfo, model_validator

from ink_agents.training.settings import Settings
from ink_env.errors import InkError


class ValueSettings(Settings):
    design: int = Field(
        3, ge=1, le=3, description="The set of features that the network reads. Each adds to the one before."
    )
    width: int = Field(64, ge=64, le=256, multiple_of=64, description="the numbers in an embedding")
    hidden: int = Field(64, ge=64, le=256, multiple_of=64, description="the units in each dense layer")
    games_per_round: int = Field(
        64,
        ge=1,
        le=65_536,
        description="games between updates; workers take 32 at a time, so raise it for more than two",
    )
    warm_up_games: int = Field(
        1024,
        ge=0,
        le=10**9,
        description="games played by the heuristic, or by the teacher, before the network",
    )
    shortlist: int = Field(
        16,
        ge=1,
        le=128,
        description="macro-actions that the network judges at a decision; the agent takes 48",
    )
    per_tile: int = Field(
        6, ge=1, le=32, description="the most placements of one tile on the shortlist; the agent takes 16"
    )
    trace_decay: float = Field(
        0.85, ge=0, le=1, description="λ of TD(λ) at the start; a low one learns far more slowly"
    )
    final_trace_decay: float = Field(0.6, ge=0, le=1, description="λ at the end")
    memory: int = Field(
        100_000, ge=1, le=10**7, description="the newest afterstates that are kept to learn from"
    )
    reuse: float = Field(
        2.5, gt=0, le=100, description="how often each afterstate is learned from, on average"
    )
    batch_size: int = Field(1024, ge=1, le=65_536, description="afterstates in an update")
    learning_rate: float = Field(0.002, gt=0, le=1, description="AdamW's rate at the start")
    final_learning_rate: float = Field(
        0.00002, ge=0, le=1, description="the rate at the end; it falls linearly"
    )
    weight_decay: float = Field(0.04, ge=0, le=10, description="AdamW's")
    margin_loss: float = Field(
        0.25, ge=0, le=100, description="the weight of the margin's loss beside the win's"
    )
    averaging: float = Field(
        0.03, gt=0, le=1, description="how far the playing network moves towards the learning one each round"
    )

    @model_validator(mode="after")
    def _check_design(self, info: ValidationInfo) -> Self:
        is_warm = (info.context or {}).get("is_warm")  # then the weights decide the design
        if not is_warm and self.design == 1 and (self.width, self.hidden) != (64, 64):
            raise InkError("design 1 is always 64 wide; set design = 2 or 3 for another width or hidden")
        return self

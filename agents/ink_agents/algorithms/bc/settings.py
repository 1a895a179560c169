"""The `[bc]` table of a config."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from ink_agents.algorithms.grid.settings import NETWORK, NetworkName, NetworkSettings
from ink_agents.training.settings import MAX_PATH, as_path

FileName = Annotated[str, Field(min_length=1, max_length=MAX_PATH), BeforeValidator(as_path)]


class BcSettings(NetworkSettings):
    network: NetworkName = Field("zero", description=NETWORK)
    records: FileName | None = Field(
        None,
        description="A file of game records to learn from, in place of a `teacher`'s fresh games. It is read "
        "again from its start whenever it ends. Overriding it drops the config's teacher.",
    )
    actors: int = Field(
        2, ge=1, le=1024, description="The number of batches of games in a round. Workers share them out."
    )
    num_envs: int = Field(
        48,
        ge=1,
        le=1024,
        description="The number of whole games in each batch. Lower it for a slow teacher, since a run is "
        "saved and logged only between rounds.",
    )
    student_share: float | None = Field(
        None,
        ge=0,
        le=1,
        description="The share of the moves that the network plays itself, as in DAgger, while the teacher "
        "labels every position. At 0 the games are the teacher's own, which is plain behaviour "
        "cloning. If it is unset, it is 1, except for a teacher that may keep a plan between "
        "its moves: your own code, a model of Stable-Baselines3 or an ONNX file. For those it "
        "is 0.",
    )
    temperature: float = Field(
        0.2,
        ge=0,
        le=100,
        description="How softly the scores of a value network become the policy's target. At 0 the target is "
        "the teacher's move alone, as it always is for any other teacher and for records.",
    )
    gamma: float = Field(1.0, ge=0, le=1, description="The discount of the returns that the critic learns.")
    trace_decay: float = Field(
        0.7,
        ge=0,
        le=1,
        description="The λ of the critic's returns, for each move. At 1 the critic learns the reward that "
        "the rest of the game really brought, and a lower value trusts its own estimates more.",
    )
    memory: int = Field(
        100_000,
        ge=1,
        le=1_000_000,
        description="The most positions that are kept to learn from. Each takes about 2 kB.",
    )
    batch_size: int = Field(512, ge=2, le=65_536, description="The number of positions in a gradient step.")
    reuse: float = Field(
        2.0,
        gt=0,
        le=100,
        description="How often each position is learned from, on average. Raise it for a slow teacher.",
    )
    learning_rate: float = Field(
        0.006, gt=0, le=1, description="The learning rate at the start. It falls linearly to 0."
    )
    weight_decay: float = Field(
        0.04, ge=0, le=1, description="The weight decay of the hidden layers. Raise it if a run overfits."
    )
    value_weight: float = Field(
        2.0, ge=0, le=1000, description="The weight of the critic's loss beside the policy's."
    )
    max_grad_norm: float = Field(
        2.0, gt=0, le=1000, description="The norm above which a gradient is scaled down."
    )

"""The `[zero]` table of a config."""

from pydantic import Field

from ink_agents.algorithms.grid.settings import DEPTH, NETWORK, WIDTH, NetworkName, NetworkSettings


class ZeroSettings(NetworkSettings):
    network: NetworkName = Field("zero", description=NETWORK)
    width: int = Field(64, ge=2, le=512, description=WIDTH)
    depth: int = Field(1, ge=0, le=16, description=DEPTH)
    actors: int = Field(
        2,
        ge=1,
        le=1024,
        description="The number of batches of games. Threads or workers share them out, so raise it to use "
        "more than two cores.",
    )
    num_envs: int = Field(128, ge=1, le=4096, description="The number of games in each batch.")
    num_steps: int = Field(
        16,
        ge=1,
        le=1024,
        description="The number of steps that each game plays between two rounds of learning.",
    )
    search_width: int = Field(
        4,
        ge=2,
        le=256,
        description="The number of first actions that a search tries. More give better targets, "
        "and take longer.",
    )
    noise: float = Field(
        0.2,
        ge=0,
        le=100,
        description="The scale of the Gumbel noise with which those actions are drawn. "
        "Raise it to explore more.",
    )
    margin: float = Field(
        6.0,
        gt=0,
        le=1000,
        description="An action whose logit trails the best by more than this is not tried.",
    )
    prior_weight: float = Field(
        0.01,
        ge=0,
        le=100,
        description="The weight of an action's policy logit when the search ranks actions by value. "
        "Raise it to trust the policy more.",
    )
    gamma: float = Field(
        0.99, ge=0, le=1, description="The discount for each step. Below 1, it favours early progress."
    )
    trace_decay: float = Field(
        0.7,
        ge=0,
        le=1,
        description="The λ of the critic's returns, for each step. "
        "Raise it to trust the search's values less.",
    )
    memory: int = Field(
        100_000,
        ge=1,
        le=1_000_000,
        description="The most positions that are kept to learn from. Each takes about 2 kB.",
    )
    batch_size: int = Field(512, ge=1, le=65_536, description="The number of positions in a gradient step.")
    reuse: float = Field(
        2.0,
        gt=0,
        le=100,
        description="How often each position is learned from, on average. Raise it where learning is cheap "
        "beside the search, as on a GPU.",
    )
    learning_rate: float = Field(
        0.006, gt=0, le=1, description="The learning rate at the start. It falls linearly to 0."
    )
    averaging: float = Field(
        0.1,
        gt=0,
        le=1,
        description="How far the weights that play move towards the learned ones in a round. At 1 they are "
        "the same.",
    )
    weight_decay: float = Field(
        0.04, ge=0, le=1, description="The weight decay of the hidden layers. Raise it if a run overfits."
    )
    value_weight: float = Field(
        30.0, ge=0, le=1000, description="The weight of the critic's loss beside the policy's."
    )
    max_grad_norm: float = Field(
        2.0, gt=0, le=1000, description="The norm above which a gradient is scaled down."
    )

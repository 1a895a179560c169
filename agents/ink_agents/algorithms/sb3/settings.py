"""The `[sb3]` table of a config. A key that is left out has Stable-Baselines3's own default."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ink_agents.training.settings import Settings
from ink_env.checks.messages import show
from ink_env.errors import InkError
from ink_env.ids import DRAFT, env_id

MODELS = ("PPO", "MaskablePPO", "A2C", "DQN")
_PASSED_ON = "the argument of that name, if the algorithm has it; by default the library's"


def _model(value: object) -> str:
    for name in MODELS:
        if isinstance(value, str) and value.strip().lower() == name.lower():
            return name
    raise InkError(f"must be one of {', '.join(MODELS)}, not {show(value)}")


class Sb3Settings(Settings):
    model: Annotated[str, BeforeValidator(_model)] = Field("PPO", description=f"one of {', '.join(MODELS)}")
    env: Annotated[str, BeforeValidator(env_id)] = Field(
        DRAFT,
        description="The id of the environment to learn in. A benchmark of the run plays the same task.",
    )
    envs: int = Field(8, ge=1, le=4096, description="games at once")
    net_arch: list[Annotated[int, Field(ge=1, le=4096)]] | None = Field(
        None, max_length=8, description="the sizes of the hidden layers; by default the library's"
    )

    learning_rate: float | None = Field(None, gt=0, le=1, description=_PASSED_ON)
    gamma: float | None = Field(None, ge=0, le=1, description=_PASSED_ON)
    max_grad_norm: float | None = Field(None, gt=0, le=1000, description=_PASSED_ON)
    batch_size: int | None = Field(None, ge=2, le=1 << 20, description=_PASSED_ON)
    n_steps: int | None = Field(None, ge=2, le=1 << 20, description=_PASSED_ON)
    n_epochs: int | None = Field(None, ge=1, le=1000, description=_PASSED_ON)
    gae_lambda: float | None = Field(None, ge=0, le=1, description=_PASSED_ON)
    clip_range: float | None = Field(None, gt=0, le=10, description=_PASSED_ON)
    ent_coef: float | None = Field(None, ge=0, le=10, description=_PASSED_ON)
    vf_coef: float | None = Field(None, ge=0, le=1000, description=_PASSED_ON)
    buffer_size: int | None = Field(None, ge=1, le=10**8, description=_PASSED_ON)
    learning_starts: int | None = Field(None, ge=0, le=10**9, description=_PASSED_ON)
    train_freq: int | None = Field(None, ge=1, le=1 << 20, description=_PASSED_ON)
    gradient_steps: int | None = Field(None, ge=-1, le=1 << 20, description=_PASSED_ON)
    target_update_interval: int | None = Field(None, ge=1, le=10**9, description=_PASSED_ON)
    exploration_fraction: float | None = Field(None, gt=0, le=1, description=_PASSED_ON)
    exploration_final_eps: float | None = Field(None, ge=0, le=1, description=_PASSED_ON)

    def arguments(self) -> dict[str, Any]:
        """Those that are given for the algorithm's constructor, under its own names."""
        return self.model_dump(exclude_none=True, exclude={"model", "env", "envs", "net_arch"})

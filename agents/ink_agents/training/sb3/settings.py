"""The `[sb3]` table of a config. A key that is left out has Stable-Baselines3's own default."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ink_agents.training.settings import Settings
from ink_env._checks.messages import show
from ink_env.errors import InkError
from ink_env.ids import DRAFT, env_id

MODELS = ("PPO", "MaskablePPO", "A2C", "DQN")


def _model(value: object) -> str:
    for name in MODELS:
        if isinstance(value, str) and value.strip().lower() == name.lower():
            return name
    raise InkError(f"must be one of {', '.join(MODELS)}, not {show(value)}")


class Sb3Settings(Settings):
    model: Annotated[str, BeforeValidator(_model)] = "PPO"
    env: Annotated[str, BeforeValidator(env_id)] = DRAFT
    envs: int = Field(8, ge=1, le=4096, description="games at once")
    net_arch: list[Annotated[int, Field(ge=1, le=4096)]] | None = Field(None, max_length=8)

    learning_rate: float | None = Field(None, gt=0, le=1)
    gamma: float | None = Field(None, ge=0, le=1)
    max_grad_norm: float | None = Field(None, gt=0, le=1000)
    batch_size: int | None = Field(None, ge=2, le=1 << 20)
    n_steps: int | None = Field(None, ge=2, le=1 << 20)
    n_epochs: int | None = Field(None, ge=1, le=1000)
    gae_lambda: float | None = Field(None, ge=0, le=1)
    clip_range: float | None = Field(None, gt=0, le=10)
    ent_coef: float | None = Field(None, ge=0, le=10)
    vf_coef: float | None = Field(None, ge=0, le=1000)
    buffer_size: int | None = Field(None, ge=1, le=10**8)
    learning_starts: int | None = Field(None, ge=0, le=10**9)
    train_freq: int | None = Field(None, ge=1, le=1 << 20)
    gradient_steps: int | None = Field(None, ge=-1, le=1 << 20)
    target_update_interval: int | None = Field(None, ge=1, le=10**9)
    exploration_fraction: float | None = Field(None, gt=0, le=1)
    exploration_final_eps: float | None = Field(None, ge=0, le=1)

    def arguments(self) -> dict[str, Any]:
        """Those that are given for the algorithm's constructor, under its own names."""
        return self.model_dump(exclude_none=True, exclude={"model", "env", "envs", "net_arch"})

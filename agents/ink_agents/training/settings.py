"""The base of every table in a config."""

import os
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from ink_env.checks.containers import plain_data

MAX_PATH = 4096


def as_path(value: Any) -> Any:
    """A path object as text that cannot be taken for a built-in name. Anything else is left as it is."""
    if not isinstance(value, os.PathLike):
        return value
    return text if os.path.dirname(text := os.fspath(value)) else os.path.join(os.curdir, text)


class Settings(BaseModel):
    """The base class of a table in a config, such as the settings of your own algorithm.

    It is a pydantic model that refuses unknown keys, NaN and infinity, and values of the wrong type, such as
    `true` for a number. Give every field a default, bounds at both ends and a description. Use lists, not
    tuples.
    """

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_plain_data(cls, table: object) -> object:
        return plain_data(table)

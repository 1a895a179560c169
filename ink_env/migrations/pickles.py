"""The versions of pickles. Format 1 was each class's private fields, and format 2 names what it holds."""

from typing import Any

import numpy as np

from ink_env.errors import InkError

FORMAT = 2


class Leftover:
    """Stands for an object of a class that is gone, until the migration of its owner has read it."""

    def __init__(self, *_: object) -> None: ...


def check_format(state: dict[str, Any]) -> dict[str, Any]:
    if state["format"] != FORMAT:
        raise InkError(
            f"this release reads pickles of format {FORMAT}, not {state['format']}; upgrade ink-env"
        )
    return state


def batch_state(state: dict[str, Any]) -> dict[str, Any]:
    if "format" in state:
        return check_format(state)
    return {
        "players": state["seats"].shape[1],
        "tables": state["tables"].tobytes(),
        "seats": state["seats"].tobytes(),
        "components": [state["components"]],
        "set_of": np.zeros(len(state["tables"]), np.int64).tobytes(),
        "streams": state["_streams"].tobytes(),
        "threads": state["threads"],
    }

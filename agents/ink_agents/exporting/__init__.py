"""Writes a policy as an ONNX file, if that file plays as the policy does."""

import os
from collections.abc import Mapping
from typing import Any

from ink_env import InkError
from ink_env.checks.libraries import require
from ink_env.storage.files import AnyPath, check_path, write_atomic


def export(
    agent: Any, path: AnyPath, *, env: str | None = None, env_options: Mapping[str, Any] | None = None
) -> None:
    """Write a policy as an ONNX file, which plays without torch and without your code.

    - `agent` is a Stable-Baselines3 model, a torch module that gives logits, or the name of an agent that
      plays a network's policy, such as `cnn`, `zero@0`, a run of `bc` or `RUN@net.py:Net`.
    - `path` is the file to write. Its name must end in `.onnx`.
    - `env` is the id of the environment that the file is for. By default it is the one that the policy
      learned in. A bare module is taken to be for `InkGrid-v0` if it reads the grid, and else for
      `InkSolo-v0`.
    - `env_options` are the options of that environment, such as `{"window": 12}`. By default there are none.

    Raises `InkError` if the policy does not fit the environment, cannot be turned into a graph, or would play
    otherwise from the file. Whatever was at `path` is then left as it was.
    """
    require("export", "torch", "onnxscript", "onnxruntime")
    from ink_agents.exporting.graph import faithful_graph
    from ink_agents.exporting.policy import policy_of

    check_path(path)
    if not os.fspath(path).lower().endswith(".onnx"):
        raise InkError(f"an exported policy is known by its name, so {path} must end in .onnx")
    write_atomic(path, faithful_graph(policy_of(agent, env, env_options)))

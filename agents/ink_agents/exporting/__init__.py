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
    """Write a Stable-Baselines3 model, a torch module that gives logits, `cnn` or `zero@0` to `path`.

    `env` and `env_options` name the task of a policy that does not know its own.
    """
    require("export", "torch", "onnxscript", "onnxruntime")
    from ink_agents.exporting.graph import faithful_graph
    from ink_agents.exporting.policy import policy_of

    check_path(path)
    if not os.fspath(path).lower().endswith(".onnx"):
        raise InkError(f"an exported policy is known by its name, so {path} must end in .onnx")
    write_atomic(path, faithful_graph(policy_of(agent, env, env_options)))

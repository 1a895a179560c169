"""Checkpoints from before release 0.4.0, which do not name their environment."""

from pathlib import Path

from ink_agents import runs


def env_of_run(checkpoint: Path) -> str | None:
    """The environment in the manifest of the run that holds the checkpoint. Those of 0.3.0 have one."""
    folder = next(filter(runs.holds_run, checkpoint.absolute().parents[:2]), None)
    task = runs.read_segments(folder)[-1].get("task") if folder else None
    return task.get("env") if isinstance(task, dict) else None

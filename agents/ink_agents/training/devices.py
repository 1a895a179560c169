"""Choosing where torch computes."""

import contextlib
from collections.abc import Iterator

import torch

from ink_env.errors import InkError


def find_device(name: str) -> str:
    """The device that a config's `device` means on this machine."""
    gpus = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    if name == "auto":
        return "cuda" if gpus else "cpu"
    if name.startswith("cuda") and int(name.partition(":")[2] or 0) >= gpus:
        raise InkError(f"device: {name!r} is not there, since torch finds {gpus} CUDA devices; try auto")
    if name == "mps" and not torch.backends.mps.is_available():
        raise InkError("device: 'mps' is not there, since torch finds no Apple GPU; try auto")
    return name


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextlib.contextmanager
def flushed_denormals() -> Iterator[None]:
    """In this thread, treat the tiniest floats as 0.

    The momentum of a rare feature or a dead unit decays into them, and Intel processors are slow with those.
    """
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)

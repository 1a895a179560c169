"""Where torch computes, how, and whether there is room."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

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


def check_memory(needed: int, device: str, keys: str) -> None:
    """Refuse sizes that cannot fit. The system would grant the memory, and kill the run once it is used."""
    is_gpu = device.startswith("cuda")
    if needed > (total := torch.cuda.get_device_properties(device).total_memory if is_gpu else main_memory()):
        raise InkError(
            f"{keys} need about {needed / 1e9:,.1f} GB of memory, and "
            f"{'the GPU' if is_gpu else 'this machine'} has {total / 1e9:,.1f} GB; lower them"
        )


def main_memory() -> float:
    """In bytes, within a container's limit. Windows does not say, but it refuses what it cannot give."""
    limits = [math.inf]
    with contextlib.suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with contextlib.suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)


@contextlib.contextmanager
def explained_lack_of_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # On the CPU and on Apple's GPU, torch raises a plain RuntimeError.
        says_so = any(words in str(error) for words in ("CPUAllocator", "MPS backend out of memory"))
        if not (says_so or isinstance(error, MemoryError | torch.cuda.OutOfMemoryError)):
            raise
        cause = str(error).partition("\n")[0]
        raise InkError(f"there is not enough memory for the sizes in this config: {cause}") from error


@contextlib.contextmanager
def single_precision() -> Iterator[None]:
    """Our networks share their memory with kernels that take float32, whatever default the user has set."""
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float32)
    try:
        yield
    finally:
        torch.set_default_dtype(before)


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

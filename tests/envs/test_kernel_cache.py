"""The cache of compiled kernels, tried on two tiny kernels in a copy of the package."""

import contextlib
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock

import ink_env
from tests import processes

pytestmark = pytest.mark.slow

INNER = """\
import numpy as np
from ink_env._compile.jit import kernel

STEP = {}
STEPS = np.array([0, STEP])

@kernel
def inner(x):
    return x + {}
"""
OUTER = "from ink_env._compile.jit import kernel\n{}\n\n@kernel\ndef outer(x):\n    return 2 * {}\n"


@pytest.fixture
def site(tmp_path):
    package = tmp_path / "site" / "ink_env"
    shutil.copytree(Path(ink_env.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "__init__.py").write_text("")  # spares each process the import of Gymnasium
    (package / "inner.py").write_text(INNER.format(1, 1))
    (package / "outer.py").write_text(OUTER.format("from ink_env.inner import inner", "inner(x)"))
    return package.parent


def run(site, **variables):
    settings = {"INK_CACHE_DIR": str(site.parent / "cache"), "NUMBA_BOUNDSCHECK": "0", **variables}
    command = [sys.executable, "-B", "-c", "from ink_env.outer import outer; print(outer(10))"]
    return processes.run(command, cwd=site, env=os.environ | settings)


def outcome(site, **variables):
    """The kernel's result, and whether the process said that it had to compile."""
    ran = run(site, **variables)
    assert ran.returncode == 0, ran.stderr
    return int(ran.stdout), "compiling" in ran.stderr


def edit(site, step, added):
    inner = site / "ink_env" / "inner.py"
    before = inner.stat()
    inner.write_text(INNER.format(step, added))
    os.utime(inner, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("imported", "used"),
    [
        ("from ink_env.inner import inner", "inner(x)"),
        ("from .inner import inner as called", "called(x)"),
        ("from . import inner", "inner.inner(x)"),
        ("import ink_env.inner as other", "other.inner(x)"),
        ("import ink_env.inner", "ink_env.inner.inner(x)"),
        ("from .inner import *", "(x + STEPS[1])"),
        ("import ink_env.inner as other\nDERIVED = (0, other.STEP)", "(x + DERIVED[1])"),
    ],
)
def test_an_edit_is_never_served_from_the_cache_however_it_is_imported(site, imported, used):
    (site / "ink_env" / "outer.py").write_text(OUTER.format(imported, used))
    assert outcome(site) == (22, True)
    edit(site, 2, 2)
    assert outcome(site) == (24, True)


def test_only_what_changes_the_machine_code_compiles_again(site):
    edit(site, 1, "STEP")
    assert outcome(site) == (22, True)
    edit(site, "1\nUNUSED = 5", "STEP  # a remark")
    assert outcome(site) == (22, False)
    edit(site, 2, "STEP")
    assert outcome(site) == (24, True)
    assert outcome(site, NUMBA_BOUNDSCHECK="1") == (24, True)


def test_a_kernel_whose_callee_has_moved_to_another_module_still_runs(site):
    outcome(site)
    (site / "ink_env" / "inner.py").rename(site / "ink_env" / "moved.py")
    (site / "ink_env" / "outer.py").write_text(OUTER.format("from ink_env.moved import inner", "inner(x)"))
    assert outcome(site)[0] == 22


def test_a_read_only_install_is_cached_and_never_written_to(site):
    paths = sorted(site.rglob("*"))
    for path in paths:
        path.chmod(0o555)
    try:
        assert [outcome(site) for _ in range(2)] == [(22, True), (22, False)]
        assert sorted(site.rglob("*")) == paths  # root could have written in spite of the mode
    finally:
        for path in paths:
            path.chmod(0o755)


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_the_cache_follows_the_umask(site):
    (site / "ink_env" / "__init__.py").write_text("import os\nos.umask(0o022)")
    outcome(site)
    cache = site.parent / "cache"
    assert [path.stat().st_mode & 0o777 for path in (cache, *cache.iterdir())] == [0o755, 0o644, 0o644]


def test_without_a_writable_cache_kernels_still_run(site):
    assert outcome(site, INK_CACHE_DIR=str(site / "ink_env" / "inner.py" / "cache")) == (22, True)


def test_processes_that_compile_at_once_leave_a_whole_cache(site):
    with ThreadPoolExecutor(3) as threads:
        assert [result for result, _ in threads.map(outcome, [site] * 3)] == [22] * 3
    assert outcome(site) == (22, False)
    assert len(list((site.parent / "cache").iterdir())) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda code: code[:100],
        lambda code: code[:4096] + bytes(4096) + code[8192:],
        lambda code: code[:2000] + bytes([code[2000] ^ 1]) + code[2001:],
    ],
    ids=["truncated", "a zeroed block", "a flipped bit"],
)
def test_a_damaged_entry_is_compiled_again(site, damage):
    outcome(site)
    for entry in (site.parent / "cache").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert [outcome(site) for _ in range(2)] == [(22, True), (22, False)]


def test_old_entries_are_removed_and_other_files_are_not(site):
    cache = site.parent / "cache"
    cache.mkdir()
    (cache / ".ink_env.core.turn.ste.0a0a0a0a.tmp").mkdir()
    (cache / f"ink_env.core.turn.step-{'0a' * 8}-{'0a' * 12}").touch()
    (cache / "ink_env.txt").touch()
    for path in cache.iterdir():
        os.utime(path, (0, 0))
    for step in range(4):
        edit(site, step, step)
        outcome(site)
    kernels = sorted(path.name.partition("-")[0] for path in cache.iterdir())
    assert kernels == ["ink_env.inner.inner"] * 3 + ["ink_env.outer.outer"] * 3 + ["ink_env.txt"]
    assert outcome(site) == (26, False)


def test_a_numba_that_lacks_a_private_part_is_named(site):
    (site / "ink_env" / "__init__.py").write_text("import numba.np.arrayobj as m\ndel m.populate_array")
    messages = run(site).stderr
    assert "relies on private parts of numba" in messages and "populate_array" in messages


def test_a_new_caller_links_in_a_stored_callee_and_python_can_still_call_both(site):
    assert outcome(site) == (22, True)
    [callee] = (site.parent / "cache").glob("ink_env.inner.inner-*")
    stored = callee.stat().st_ino
    (site / "ink_env" / "outer.py").write_text(
        OUTER.format("from ink_env.inner import inner\nassert inner(1) == 2", "inner(x) + 1")
    )
    assert outcome(site) == (23, True)
    assert callee.stat().st_ino == stored


def test_compiling_leaves_numba_as_it_was_even_if_it_fails(site):
    checked = """
import gc, pytest
from numba.core import errors, types

before = types.Function.get_call_type
with pytest.raises(errors.TypingError):
    outer(None)
assert gc.isenabled()
assert outer(1) == 4 and types.Function.get_call_type is before
"""
    outer = site / "ink_env" / "outer.py"
    outer.write_text(outer.read_text() + checked)
    assert outcome(site) == (22, True)


def test_a_callee_that_calls_other_kernels_is_stored_and_works_in_another_process(site):
    middle = OUTER.format("from ink_env.inner import inner", "(inner(x) + inner(x))").replace(
        "outer", "middle"
    )
    (site / "ink_env" / "middle.py").write_text(middle)
    outer = site / "ink_env" / "outer.py"
    outer.write_text(OUTER.format("from ink_env.middle import middle", "middle(x)"))
    assert outcome(site) == (88, True)
    [callee] = (site.parent / "cache").glob("ink_env.middle.middle-*")
    stored = callee.stat().st_ino
    outer.write_text(OUTER.format("from ink_env.middle import middle", "middle(x) + 1"))
    assert outcome(site) == (89, True)
    assert callee.stat().st_ino == stored


def test_a_claim_that_is_never_given_up_only_delays_a_kernel(site):
    outcome(site)
    entries = list((site.parent / "cache").iterdir())
    (site / "ink_env" / "__init__.py").write_text(
        "from ._compile import cache\ncache._claims._patience = 0.1"
    )
    with contextlib.ExitStack() as claims:
        for entry in entries:
            entry.unlink()
            claims.enter_context(FileLock(entry.with_name(f".{entry.name}.claim.tmp")))
        assert outcome(site) == (22, True)
    assert all(entry.exists() for entry in entries)

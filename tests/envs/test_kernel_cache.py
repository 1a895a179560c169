"""The cache of compiled kernels, tried on two tiny kernels in a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ink_env

INNER = "from ink_env.core.jit import kernel\n\n@kernel\ndef inner(x):\n    return x + {}\n"
OUTER = """\
from ink_env.core.jit import kernel
from ink_env.inner import inner

@kernel
def outer(x):
    return 2 * inner(x)
"""


@pytest.fixture
def site(tmp_path):
    package = tmp_path / "site" / "ink_env"
    shutil.copytree(Path(ink_env.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "__init__.py").write_text("")  # spares each process the import of Gymnasium
    (package / "inner.py").write_text(INNER.format(1))
    (package / "outer.py").write_text(OUTER)
    return package.parent


def start(site, **variables):
    settings = {"INK_CACHE_DIR": str(site.parent / "cache"), "NUMBA_BOUNDSCHECK": "0", **variables}
    command = [sys.executable, "-B", "-c", "from ink_env.outer import outer; print(outer(10))"]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=site, env=os.environ | settings, stdout=pipe, stderr=pipe, text=True)


def finish(process):
    """The kernel's result, and whether the process said that it had to compile."""
    result, messages = process.communicate(timeout=120)
    assert process.returncode == 0, messages
    return int(result), "compiling" in messages


def test_an_edit_to_a_called_kernel_is_never_served_from_the_cache(site):
    assert finish(start(site)) == (22, True)
    assert finish(start(site)) == (22, False)
    inner = site / "ink_env" / "inner.py"
    before = inner.stat()
    inner.write_text(INNER.format(2))
    os.utime(inner, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert finish(start(site)) == (24, True)
    assert finish(start(site, NUMBA_BOUNDSCHECK="1")) == (24, True)


def test_a_read_only_install_is_cached_and_never_written_to(site):
    paths = sorted(site.rglob("*"))
    for path in paths:
        path.chmod(0o555)
    try:
        assert [finish(start(site)) for _ in range(2)] == [(22, True), (22, False)]
        assert sorted(site.rglob("*")) == paths  # root could have written in spite of the mode
    finally:
        for path in paths:
            path.chmod(0o755)


def test_without_a_writable_cache_kernels_still_run(site):
    assert finish(start(site, INK_CACHE_DIR=str(site / "ink_env" / "inner.py" / "cache"))) == (22, True)


def test_processes_that_compile_at_once_leave_a_whole_cache(site):
    assert [finish(process)[0] for process in [start(site) for _ in range(3)]] == [22] * 3
    assert finish(start(site)) == (22, False)
    assert len(list((site.parent / "cache").iterdir())) == 2


def test_a_truncated_entry_is_compiled_again(site):
    finish(start(site))
    for entry in (site.parent / "cache").iterdir():
        entry.write_bytes(entry.read_bytes()[:100])
    assert finish(start(site)) == (22, True)

"""Entries for tests. A program starts far sooner than a Python entry, so most are programs."""

import shlex
import sys
import textwrap
import time
from pathlib import Path

import psutil

_PROGRAM = """
import json, os, subprocess, sys, time
{setup}
for count, line in enumerate(sys.stdin):
    message = json.loads(line)
    position, moves = message["position"], message["moves"]
    move = next((move for move in moves if move.startswith("complete")), moves[0])
{step}
    print(json.dumps({{"move": move}}), flush=True)
"""
# It starts a process that leaves its parent, its group and its session. Both note their ids.
DAEMON = """
daemon = "import os, time; open('pids', 'a').write(f'{os.getpid()} '); time.sleep(200)"
starter = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', sys.argv[1]], start_new_session=1)"
open("pids", "a").write(f"{os.getpid()} ")
subprocess.run([sys.executable, "-S", "-c", starter, daemon])
"""


def program(name, step="", setup=""):
    """The name of a program that runs `step` before each answer."""
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(_PROGRAM.format(setup=setup, step=textwrap.indent(step, "    ")))
    return f"exec:{shlex.join([sys.executable, '-S', name])}"


def unflushed(name):
    """The name of a program that answers at once, into a buffer."""
    return program(name, """out.write(json.dumps({"move": move}) + "\\n"); continue""", "out = open(1, 'w')")


def noted_pids():
    return list(map(int, Path("pids").read_text().split())) if Path("pids").exists() else []


def still_running():
    def runs(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(runs, noted_pids()))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)

"""`ink play --phone`, between network namespaces that the test makes. No packet leaves them."""

import contextlib
import re
import shutil
import subprocess
import sys

import pytest

from tests import processes

pytestmark = pytest.mark.slow

LAPTOP, PHONE = "192.168.77.1", "192.168.77.2"
VISIT = """
import sys, httpx
address, secret = sys.argv[1:]
for headers in ({}, {"Authorization": f"Bearer {secret}"}):
    try:
        answer = httpx.post(f"{address}/api/listing", json={}, headers=headers, trust_env=False, timeout=250)
        print(answer.status_code)
    except httpx.ConnectError:
        print("unreachable")
"""


@contextlib.contextmanager
def machine(within=()):
    """Yields the pid of a process in a new network namespace, and the words that run a command there."""
    unshare = ["unshare", "--net", *([] if within else ["--map-root-user"])]
    command = [*within, *unshare, "sh", "-c", "echo ready; exec cat"]
    with processes.started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not make namespaces")
        yield holder.pid, ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]


@pytest.fixture(scope="module")
def network():
    """A laptop and a phone at the two ends of a virtual cable. The laptop has a container's bridge too."""
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("network namespaces need Linux, with util-linux and iproute2")
    with machine() as (_, laptop), machine(laptop) as (pid, phone):
        for where, commands in (
            (laptop, ["link add docker0 type veth peer name spare", "addr add 192.168.0.1/24 dev docker0"]),
            (laptop, ["link set docker0 up", "link set spare up", "link set lo up"]),
            (laptop, [f"link add wlan0 type veth peer name wlan1 netns {pid}"]),
            (laptop, [f"addr add {LAPTOP}/24 dev wlan0", "link set wlan0 up"]),
            (phone, [f"addr add {PHONE}/24 dev wlan1", "link set wlan1 up"]),
        ):
            for command in commands:
                subprocess.run([*where, "ip", *command.split()], check=True)
        yield laptop, phone


@contextlib.contextmanager
def playing(laptop, *options):
    command = [*laptop, *processes.INK, "play", *options]
    with processes.started(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        yield server.stdout


def visit(device, host, secret):
    return processes.run([*device, sys.executable, "-c", VISIT, f"http://{host}:8642", secret]).stdout.split()


def test_by_default_no_other_device_reaches_the_server_even_with_the_secret(network):
    laptop, phone = network
    with playing(laptop) as said:
        secret = re.search(r"token=(\w+)", said.readline())[1]
        assert visit(laptop, "127.0.0.1", secret) == ["403", "200"]
        assert visit(phone, LAPTOP, secret) == ["unreachable"] * 2


def test_a_phone_is_let_in_by_the_link_of_the_code_and_not_without_it(network, capsys):
    segno = pytest.importorskip("segno")
    laptop, phone = network
    with playing(laptop, "--phone") as said:
        printed = ""
        while "not encrypted" not in printed:
            printed += next(said)
        link, host, secret = re.search(r"(http://(192[0-9.]+):8642/\?token=(\w+))", printed).groups()
        segno.make_qr(link).terminal(compact=True)
        assert (host, capsys.readouterr().out in printed) == (LAPTOP, True)
        assert visit(phone, host, secret) == ["403", "200"]


def test_a_machine_on_no_network_is_told_so(network):
    with machine() as (_, alone):
        done = processes.run([*alone, *processes.INK, "play", "--phone"])
    assert (done.returncode, "on no network" in done.stderr, done.stdout) == (2, True, "")

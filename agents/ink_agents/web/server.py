"""Serving the page, on the loopback address or on the local network."""

import contextlib
import ipaddress
import re
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence

import psutil
import uvicorn
from starlette.applications import Starlette

from ink_env import InkError

LOOPBACK = "127.0.0.1"
_EVERY_ADDRESS = "0.0.0.0"
_LAST_PORT = 65535
# How the interfaces of containers, virtual machines and tunnels are named. A phone is seldom behind one.
_VIRTUAL = re.compile(r"br-|bridge|cni|docker|lxc|tailscale|u?tun|vbox|vethernet|virbr|vm|wg", re.IGNORECASE)
_UNENCRYPTED = (
    "The traffic is not encrypted. Anyone who sees the link, or can listen in on this network, can read and\n"
    "change your games, so use it only on a network that you trust."
)


def listen(ports: Sequence[int], on_network: bool = False) -> socket.socket:
    """A socket on the first of `ports` that is free. With `on_network`, other devices can reach it too.

    Raises `InkError` if none of the ports can be had.
    """
    for port in ports:
        if not 0 <= port <= _LAST_PORT:
            raise InkError(f"a port is a number from 0 to {_LAST_PORT}, not {port}")
        try:
            if on_network:  # macOS and Windows would share the port with a server on the loopback address
                socket.create_server((LOOPBACK, port)).close()
            return socket.create_server((_EVERY_ADDRESS if on_network else LOOPBACK, port))
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0].lower()
    raise InkError(f"cannot listen on port {port}: {cause}; choose another with --port")


def network_addresses() -> list[str]:
    """This machine's IPv4 addresses on its networks, with the likeliest for a phone first.

    Raises `InkError` if it is on no network.
    """
    is_up = {name: stats.isup for name, stats in psutil.net_if_stats().items()}
    ranked = []
    for name, addresses in psutil.net_if_addrs().items():
        for each in addresses:
            if each.family == socket.AF_INET and is_up.get(name, True):
                address = ipaddress.ip_address(each.address)
                is_unlikely = bool(_VIRTUAL.match(name)) or address.is_link_local
                is_of_a_home = each.address.startswith("192.168.")
                if not address.is_loopback:
                    ranked.append((is_unlikely, not address.is_private, not is_of_a_home, each.address))
    if not ranked:
        raise InkError("this machine is on no network; join the phone's Wi-Fi, or leave out --phone")
    return [address for *_, address in sorted(ranked)]


def serve(app: Starlette, listener: socket.socket, open_browser: bool = False) -> None:
    """Print the link to `app`, which comes from `create_app`, and answer on `listener` until Ctrl-C.

    With `open_browser`, the page is also opened in the default browser.
    """
    access, port = app.state.access, listener.getsockname()[1]
    hosts = [*(network_addresses() if access.on_network else ()), LOOPBACK]
    links = [f"http://{host}:{port}{access.link}" for host in hosts]
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", proxy_headers=False)
    with contextlib.suppress(KeyboardInterrupt):
        print(f"INK is at {links[0]} (Ctrl-C to stop)")
        print(f"Your games are in {app.state.folder.games}", flush=True)
        if access.on_network:
            _invite_phone(links[:-1], links[-1])
        if open_browser:  # a terminal browser would block
            address = f"http://{LOOPBACK}:{port}/{access.ticket}"
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        uvicorn.Server(config).run([listener])


def _invite_phone(links: list[str], local: str) -> None:
    import segno

    print("\nOn a phone in the same network, scan this code of that link.\n")
    # Only the long form of the code is all ASCII.
    segno.make_qr(links[0]).terminal(compact=(sys.stdout.encoding or "").lower().startswith("utf"))
    for link in links[1:]:
        print(f"On another of this machine's networks: {link}")
    print(f"On this machine itself: {local}")
    print(f"\n{_UNENCRYPTED}", flush=True)

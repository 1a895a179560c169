"""Serving the page on the loopback address."""

import contextlib
import socket
import threading
import webbrowser
from collections.abc import Sequence

import uvicorn
from starlette.types import ASGIApp

from ink_env import InkError

LOOPBACK = "127.0.0.1"
_LAST_PORT = 65535


def listen(ports: Sequence[int]) -> socket.socket:
    """A socket on the first of `ports` that is free."""
    for port in ports:
        if not 0 <= port <= _LAST_PORT:
            raise InkError(f"a port is a number from 0 to {_LAST_PORT}, not {port}")
        try:
            return socket.create_server((LOOPBACK, port))
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0].lower()
    raise InkError(f"cannot listen on port {port}: {cause}; choose another with --port")


def serve(app: ASGIApp, listener: socket.socket, open_browser: bool = False) -> None:
    """Answer requests until Ctrl-C."""
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", proxy_headers=False)
    with contextlib.suppress(KeyboardInterrupt):
        print(f"INK is at {address} (Ctrl-C to stop)", flush=True)
        if open_browser:  # a terminal browser would block
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        uvicorn.Server(config).run([listener])

"""The page's server on a thread, behind a switch that fails or delays chosen requests."""

import asyncio
import contextlib
import threading

import uvicorn
from starlette.responses import Response

from ink_agents.web.server import listen


class Server:
    def __init__(self, app, port):
        self.app, self.folder = app, app.state.folder
        self.address = f"http://127.0.0.1:{port}{app.state.access.link}"
        self.failing = set()  # paths that are answered with a 503
        self._held, self._arrived = None, threading.Event()

    async def __call__(self, scope, receive, send):
        while scope["path"] == self._held:
            self._arrived.set()
            await asyncio.sleep(0.01)
        await (Response(status_code=503) if scope["path"] in self.failing else self.app)(scope, receive, send)

    def forget(self):
        """Empty the data folder."""
        with self.folder.locked():
            for path in self.folder.path.glob("*/*.json*"):
                path.unlink()

    @contextlib.contextmanager
    def holding(self, path):
        """Requests for `path` wait until the block ends. Yields a function that waits for the first."""

        def await_request():
            assert self._arrived.wait(120)

        self._arrived.clear()
        self._held = path
        try:
            yield await_request
        finally:
            self._held = None


@contextlib.contextmanager
def serving(app):
    with listen([0]) as listener:
        server = Server(app, listener.getsockname()[1])
        runner = uvicorn.Server(uvicorn.Config(server, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=runner.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield server
        finally:
            runner.should_exit = True
            thread.join(30)

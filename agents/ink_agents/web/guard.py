"""Keeps everyone who lacks the link away from the server, and the page away from other sites.

The page sends the link's secret in a header. A cookie would also go to every other server of this machine.
"""

import re
import secrets
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port will do, since a forwarded port need not be the one we listen on.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_NO_SECRET = "Open the link that `ink play` has printed. Each start of it makes a new one."


def _fresh_secret() -> str:
    return secrets.token_hex(16)


@dataclass
class Access:
    """Who may use a server. With `on_network` it answers under any name, and not only as localhost."""

    on_network: bool = False
    secret: str = field(default_factory=_fresh_secret)
    # Other users can read a browser's command line, so `--open` passes this, which works only once.
    ticket: str | None = field(default_factory=_fresh_secret)

    @property
    def link(self) -> str:
        """What follows the port in the link."""
        return f"/?token={self.secret}"


class Guard:
    """Lets a request through to `app` if `access` allows it. Only the page's own files need no secret."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app, access = self._app, self._access
        if scope["type"] == "http" and (cause := self._refusal(scope)):
            app = JSONResponse({"error": cause}, 403)
        elif scope["type"] == "http" and access.ticket and _is_same(scope["path"], f"/{access.ticket}"):
            app, access.ticket = RedirectResponse(access.link, 303), None
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        hosts = headers.getlist("host")
        if len(hosts) != 1 or not (self._access.on_network or _LOCAL_HOST.fullmatch(hosts[0])):
            return "this server answers only as 127.0.0.1 or localhost"
        if any(origin.lower() != f"http://{hosts[0].lower()}" for origin in headers.getlist("origin")):
            return "this server answers only its own page"
        # Every route but those of the page's files is a POST.
        has_secret = _is_same(headers.get("authorization", ""), f"Bearer {self._access.secret}")
        return None if has_secret or scope["method"] in ("GET", "HEAD") else _NO_SECRET


def _is_same(given: str, wanted: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), wanted.encode())

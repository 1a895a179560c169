"""The HTTP side of the page: routes, size limits and errors."""

import json
import mimetypes
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ink_agents.analysis.judge import DEFAULT_JUDGE
from ink_agents.web.api import Api, Json
from ink_agents.web.guard import LocalOnly
from ink_env import Components, InkError
from ink_env.storage.files import AnyPath

MAX_REQUEST_BYTES = 256 << 10  # a solo record takes 3 kB
MAX_UPLOAD_BYTES = 32 << 20  # a file of about ten thousand records

_STATIC = Path(__file__).with_name("static")


def create_app(
    components: AnyPath | Components | None = None,
    agents: Sequence[str] = (),
    warm_up: bool = False,
    judge: AnyPath = DEFAULT_JUDGE,
) -> Starlette:
    """The ASGI application. `agents` are offered beside the built-in ones. `judge` hints and reviews.

    With `warm_up`, kernels are compiled in the background from now on, and not by the first request for each.
    """
    api = Api(components, agents, warm_up, judge)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run

    return Starlette(
        routes=[
            *map(_upload_route, (api.games, api.open, api.read_set)),
            *map(_route, (api.setup, api.pending, api.deal, api.position, api.hint, api.review, api.agent)),
            *map(_route, (api.snapshot, api.summary)),
            *map(_route, (api.draft, api.sketch, api.follow, api.mend, api.export, api.write_set)),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ],
        middleware=[Middleware(LocalOnly)],
        exception_handlers={InkError: _refuse, HTTPException: _refuse, ClientDisconnect: _refuse},
    )


def _route(answer: Callable[[Json], Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        body = await _body(request, MAX_REQUEST_BYTES)
        try:
            question = json.loads(body)
        except (ValueError, RecursionError):
            question = None
        if not isinstance(question, dict):
            raise InkError("the body of a request is one JSON object")
        return _json(await run_in_threadpool(answer, question))

    return Route(f"/api/{answer.__name__}", endpoint, methods=["POST"])


def _upload_route(answer: Callable[[bytes, Mapping[str, str]], Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        contents = await _body(request, MAX_UPLOAD_BYTES)
        return _json(await run_in_threadpool(answer, contents, request.query_params))

    return Route(f"/api/{answer.__name__}", endpoint, methods=["POST"])


async def _body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise HTTPException(413, f"this is too large; the limit is {limit:,} bytes")
    return bytes(body)


def _json(content: Any, status: int = 200) -> Response:
    # Unlike JSONResponse this escapes all but ASCII, so half a surrogate pair in a name does no harm.
    return Response(json.dumps(content, separators=(",", ":")), status, media_type="application/json")


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": str(error)}, 400)

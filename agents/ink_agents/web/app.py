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
from ink_agents.web.guard import Access, Guard
from ink_agents.web.library.api import LibraryApi
from ink_agents.web.library.folder import Folder
from ink_agents.web.library.games import Stale
from ink_env import Components, InkError, load_components
from ink_env.storage.files import AnyPath

MAX_REQUEST_BYTES = 256 << 10  # a solo record takes 3 kB
MAX_UPLOAD_BYTES = 32 << 20  # a file of about ten thousand records

_STATIC = Path(__file__).with_name("static")


def create_app(
    components: AnyPath | Components | None = None,
    agents: Sequence[str] = (),
    warm_up: bool = False,
    judge: AnyPath = DEFAULT_JUDGE,
    folder: AnyPath | None = None,
    on_network: bool = False,
) -> Starlette:
    """The ASGI application of the page. Its `state.access` holds the secret that requests must carry.

    Args:
        components: The set that new games are dealt from. The default is the standard set.
        agents: The names of agents to offer beside the built-in ones. The default is none.
        warm_up: Whether to compile the kernels in the background from now on. By default each is compiled
            by the first request that needs it.
        judge: The agent that hints and reviews. The default is the champion.
        folder: Where the player's games are kept. The default is `INK_DATA_DIR`, or else the user's data
            folder.
        on_network: Whether to answer under any host name. By default it answers only as localhost.

    Raises:
        InkError: If the set, an agent or the judge cannot be loaded, or the folder cannot be written.
    """
    served, kept, access = load_components(components), Folder(folder), Access(on_network)
    library = LibraryApi(kept, served)
    api = Api(library, served, agents, warm_up, judge)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run

    of_positions = (api.setup, api.pending, api.position, api.log, api.unseen, api.snapshot, api.mend)
    of_games = (library.deal, library.deal_again, library.take_up, library.keep, library.listing)
    app = Starlette(
        routes=[
            *map(_upload_route, (library.games, library.open, library.read_set, library.move_in)),
            *map(_route, (*of_positions, api.hint, api.review, api.agent)),
            *map(_route, (*of_games, library.delete_line, library.put_back_line, library.download)),
            *map(_route, (library.tiles, library.write_set, library.draft, library.sketch, library.follow)),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ],
        middleware=[Middleware(Guard, access)],
        exception_handlers={InkError: _refuse, HTTPException: _refuse, ClientDisconnect: _refuse},
    )
    app.state.access, app.state.folder = access, kept
    return app


def _route(answer: Callable[[Json], Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        body = await _body(request, MAX_REQUEST_BYTES)
        try:
            question = json.loads(body, parse_constant=int)  # which refuses NaN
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
    return _json({"error": str(error)}, 409 if isinstance(error, Stale) else 400)

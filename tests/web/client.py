"""The page's requests, without a browser."""

import json

from starlette.testclient import TestClient

from ink_agents.web.app import create_app
from ink_env import InkError

HOME = "http://127.0.0.1:8642"


def client_of(app):
    """A client that has the link."""
    return TestClient(app, base_url=HOME, headers={"Authorization": f"Bearer {app.state.access.secret}"})


class Page:
    """A server on `folder`. Each route is a method, which raises `InkError` if the request is refused."""

    def __init__(self, folder=None, **options):
        self._client = client_of(create_app(folder=folder, **options))

    def __getattr__(self, route):
        def ask(request=None, **query):
            body = request if isinstance(request, str | bytes) else json.dumps(request or {})
            response = self._client.post(f"/api/{route}", content=body, params=query)
            if response.status_code != 200:
                raise InkError(response.json()["error"])
            return response.json()

        return ask

    def play(self, game, *moves):
        """What a tab that shows `game` is answered when it makes these moves."""
        base = game["record"]["moves"][: game["cursor"]]
        line = [*base, *moves]
        return self.keep({"id": game["id"], "base": base, "moves": line, "cursor": len(line)})


def lines_of(game):
    return [line["moves"] for line in game["lines"]]

"""A test that takes `player` or `phone` runs in Chromium. With `everywhere` it runs in Firefox too."""

import contextlib
import functools
import importlib.util
import os
import shutil

import pytest

from ink_agents.web.app import create_app
from tests.web.chromium import chromium
from tests.web.firefox import firefox
from tests.web.player import Player
from tests.web.server import serving

# For each browser: its launcher, the module that drives it, and its names on the PATH.
BROWSERS = {
    "chromium": (chromium, "playwright", ("chromium", "chromium-browser", "google-chrome")),
    "firefox": (firefox, "websockets", ("firefox-esr", "firefox")),
}


def launch(name):
    """A missing browser must not let CI pass without these tests."""
    unavailable = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
    launcher, module, programs = BROWSERS[name]
    if not importlib.util.find_spec(module):
        unavailable(f"{module} is not installed; it comes with the 'test' extra")
    variable = f"INK_{name.upper()}"
    path = os.environ.get(variable) or next(filter(None, map(shutil.which, programs)), None)
    if not path:
        unavailable(f"there is no {name} on the PATH; name one with {variable}")
    return launcher(path)


@pytest.fixture(scope="package")
def tabs(tmp_path_factory):
    """Gives the tab for a browser and a screen. Both are costly, so each is made once, on first use."""
    with contextlib.ExitStack() as stack:
        opener = functools.cache(lambda browser: stack.enter_context(launch(browser)))
        yield functools.cache(
            lambda browser, *screen: opener(browser)(*screen, tmp_path_factory.mktemp("saved"))
        )


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with serving(create_app(folder=tmp_path_factory.mktemp("data"))) as server:
        yield server


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """A server that a test starts by itself keeps its games here, and not among the user's own."""
    monkeypatch.setenv("INK_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def browser():
    return "chromium"


@pytest.fixture
def visit(tabs, browser, server, tmp_path):
    """Gives a `Player` with nothing saved. Afterwards, they may not have met a script error."""
    with contextlib.ExitStack() as stack:

        def visit(width=1360, height=800, touch=False, server=server):
            player = Player(tabs(browser, width, height, touch), server, tmp_path, touch)
            stack.callback(player.leave)
            return player

        yield visit
        server.failing.clear()


@pytest.fixture
def player(visit):
    """A test begins with `arrive` or `take_up`."""
    return visit()


@pytest.fixture
def phone(visit):
    return visit(390, 720, touch=True)

import pytest

from tests.web.browser import Player, ink_play, launch, unavailable


@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("Playwright is not installed; it comes with the 'test' extra")
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def address(browser):
    with ink_play() as address:
        yield address


@pytest.fixture
def visit(browser, address, tmp_path):
    """Opens the page in a fresh profile. Afterwards, no visitor may have met a console error."""
    players = []

    def visit(**device):
        players.append(Player(browser.new_context(**device), address, tmp_path))
        return players[-1]

    yield visit
    for player in players:
        player.page.context.close()
    assert [problem for player in players for problem in player.problems] == []


@pytest.fixture
def player(visit):
    return visit(viewport={"width": 1360, "height": 800})

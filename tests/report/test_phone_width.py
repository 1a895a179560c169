"""The reports in a browser 390 pixels wide."""

import pytest

import ink_agents
from ink_agents.report import write_analysis, write_report
from ink_env import Game
from tests.helpers import play
from tests.web.conftest import launch

# With every fold open and every table scrolled to its end: the matches that show, and those that stick out.
ON_SHOW = """selector => {
    document.querySelectorAll("details").forEach(fold => fold.open = true);
    document.querySelectorAll(".scrolls").forEach(box => box.scrollLeft = box.scrollWidth);
    const shown = [...document.querySelectorAll(selector)].filter(each => each.getBoundingClientRect().width);
    const outside = shown.filter(each => {
        const {left, right} = each.getBoundingClientRect();
        return left < 0 || right > 390;
    });
    return [shown.length, outside.map(each => each.textContent)];
}"""


@pytest.mark.slow
def test_names_axes_commands_and_pictures_stay_in_view(tmp_path):
    write_report(ink_agents.evaluate(["heuristic", "random"], games=4), tmp_path / "benchmark.html")
    game = play(Game(seed=1, level="maestro"), "pass", "pass")
    write_analysis(ink_agents.analyse(game, effort=100), tmp_path / "analysis.html")
    pages = {
        "benchmark.html": ["tbody th", "img", "code", "pre"],
        "analysis.html": [".chart text", "img"],
    }
    with launch("chromium") as open_tab:
        tab = open_tab(390, 720, False, tmp_path)
        for name, selectors in pages.items():
            tab.go_to((tmp_path / name).as_uri())
            for selector in selectors:
                shown, outside = tab.evaluate(ON_SHOW, selector)
                assert shown and not outside, (name, selector)

"""The reports in a browser 390 pixels wide, and in the dark."""

from pathlib import Path

import pytest

import ink_agents
from ink_agents.report import write_analysis, write_report
from ink_env import Game
from tests.evaluation.conftest import in_a_scratch_folder, ink  # noqa: F401
from tests.helpers import play
from tests.web.conftest import launch

# With every fold open: the matches that show, and those that stick out.
ON_SHOW = """selector => {
    document.querySelectorAll("details").forEach(fold => fold.open = true);
    const shown = [...document.querySelectorAll(selector)].filter(each => each.getBoundingClientRect().width);
    const outside = shown.filter(each => {
        const {left, right} = each.getBoundingClientRect();
        return left < 0 || right > 390;
    });
    return [shown.length, outside.map(each => each.textContent)];
}"""

# The height in pixels of text of 8 points, in the figure that is shrunk the most.
SMALLEST_LABEL = """() => Math.min(...[...document.querySelectorAll("img.figure")]
    .map(image => 8 / 0.75 * image.getBoundingClientRect().width / image.naturalWidth).filter(Boolean))"""
LIGHTNESS = """() => ["backgroundColor", "color"].map(
    key => getComputedStyle(document.body)[key].match(/\\d+/g).reduce((sum, part) => sum + part / 765, 0))"""


@pytest.mark.slow
def test_everything_stays_in_view_and_legible(ink):  # noqa: F811
    groups = {"both": ["heuristic", "greedy"]}
    write_report(ink_agents.evaluate("random", groups=groups, games=4), "benchmark.html")
    game = play(Game(seed=1, level="maestro"), "pass", "pass")
    write_analysis(ink_agents.analyse(game, effort=100), "analysis.html")
    Path("study.toml").write_text('games = 4\nmethods.a.agent = "greedy"\nmethods.b.agent = "random"')
    ink("study study.toml --out .")
    pages = {
        "benchmark.html": ["tbody th", "td", ".words td", "img", "code", "pre"],
        "report.html": ["td", ".words td", "img"],
        "analysis.html": [".chart text", "td", "img"],
    }
    with launch("chromium") as open_tab:
        tab = open_tab(390, 720, False, Path.cwd())
        for name, selectors in pages.items():
            tab.go_to(Path(name).absolute().as_uri())
            for selector in selectors:
                shown, outside = tab.evaluate(ON_SHOW, selector)
                assert shown and not outside, (name, selector)
            if name != "analysis.html":
                assert 11 <= tab.evaluate(SMALLEST_LABEL) < 20, name
        paper, text = tab.evaluate(LIGHTNESS)
        tab.page.emulate_media(color_scheme="dark")
        dark_paper, dark_text = tab.evaluate(LIGHTNESS)
        assert max(text, dark_paper) < 0.2 and min(paper, dark_text) > 0.8

"""The examples in the docs of each release must still run. Its pages are kept here without their prose."""

from pathlib import Path

import pytest

from scripts import check_docs

RELEASE = Path(__file__).with_name("0.1.0")
PAGES = sorted(RELEASE.glob("docs/*.md"))
# As the changelog gives them.
UPGRADE_STEPS = {"python scripts/tune.py": "ink tune", "python scripts/plot_curves.py": "ink plot"}
pytestmark = pytest.mark.slow


def examples_in(page):
    blocks = check_docs.blocks(page.read_text(encoding="utf-8"))
    return [(language, text) for _, language, text in blocks if language in ("python", "sh", "toml")]


def is_still_in_the_docs(page):
    """Then the test of today's docs runs the same examples."""
    return any(examples_in(page) == examples_in(now) for now in check_docs.PAGES)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if not is_still_in_the_docs(page)], ids=lambda p: p.name
)
def test_the_examples_of_a_released_page_run(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    for before, now in UPGRADE_STEPS.items():
        text = text.replace(before, now)
    (tmp_path / page.name).write_text(text, encoding="utf-8")
    assert check_docs.passes(tmp_path / page.name, overlay=RELEASE)

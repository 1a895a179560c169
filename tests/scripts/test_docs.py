"""Every example in the README and the docs runs, and every link between them leads somewhere."""

import re

import pytest

from scripts import check_docs
from tests import processes


def has_examples(page):
    return any(kind in ("python", "sh") for _, kind, _ in check_docs.blocks(page.read_text(encoding="utf-8")))


def as_case(page):
    return pytest.param(page, id=page.name, marks=[processes.stops_a_local_ray] * (page.name == "scaling.md"))


@pytest.mark.slow
@pytest.mark.parametrize("page", [as_case(page) for page in check_docs.PAGES if has_examples(page)])
def test_the_examples_of_a_page_run(page):
    assert check_docs.passes(page)


@pytest.mark.parametrize("page", check_docs.PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]

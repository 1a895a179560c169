"""Sphinx's settings. `python scripts/quickstart.py docs` builds the site."""

import re

from sphinx.application import Sphinx

from ink_env import __version__

project = "ink-env"
release = __version__
extensions = ["myst_parser"]
myst_enable_extensions = ["colon_fence"]
myst_heading_anchors = 4
html_theme = "furo"
html_title = f"ink-env {release}"
html_static_path = ["style"]
html_css_files = ["tables.css"]
html_show_copyright = False
html_copy_source = False


def navigation(index: str) -> list[str]:
    """The sidebar follows the index's plain lists, which can also be read without Sphinx."""
    trees = []
    for section in index.split("\n## ")[1:]:
        if pages := "\n".join(re.findall(r"^- \[.*?\]\((.*?)\.md\)", section, re.MULTILINE)):
            trees.append(f":::{{toctree}}\n:hidden:\n:caption: {section.splitlines()[0]}\n\n{pages}\n:::")
    return trees


def add_sidebar(_: Sphinx, page: str, source: list[str]) -> None:
    if page == "index":
        source[0] = "\n\n".join([source[0], *navigation(source[0])])


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_sidebar)

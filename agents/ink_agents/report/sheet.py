"""What every page has: its style, its heading, and a policy that lets it load nothing from elsewhere."""

from pathlib import Path
from xml.etree.ElementTree import tostring

from ink_agents.report.markup import Content, tag
from ink_env.storage.files import AnyPath, write_atomic

_STYLE = Path(__file__).with_name("report.css")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def write_sheet(
    path: AnyPath, title: str, heading: str, summary: str, links: Content, sections: Content
) -> None:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", title),
        tag("link", rel="icon", href="data:,"),
        tag("style", _STYLE.read_text(encoding="utf-8")),
    )
    header = tag(
        "header",
        tag("span", "INK", class_="seal", aria_hidden="true"),
        tag("div", tag("h1", heading), tag("p", summary)),
        links,
    )
    page = tag("html", head, tag("body", header, tag("main", sections)), lang="en")
    write_atomic(path, f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n")

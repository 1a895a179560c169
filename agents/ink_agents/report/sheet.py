"""What every page has: its style, its heading, and a policy that lets it load nothing from elsewhere."""

import base64
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from ink_agents.evaluation.document import Document
from ink_agents.report.markup import Content, section, tag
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
        tag("meta", name="color-scheme", content="light dark"),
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


def downloads(files: Iterable[tuple[str, str, str | bytes]]) -> Element:
    """A link for each label, file name and contents."""
    links = (tag("a", label, download=name, href=data_url(data)) for label, name, data in files)
    return tag("nav", links, aria_label="Downloads")


def data_url(data: str | bytes, kind: str = "application/octet-stream") -> str:
    raw = data.encode(errors="backslashreplace") if isinstance(data, str) else data
    return f"data:{kind};base64,{base64.b64encode(raw).decode()}"


def failures(document: Document, title: str, note: str) -> Content:
    if document["complete"] and not document["failures"]:
        return None
    names: dict[str, list[str]] = {}  # Runs that failed in the same way are listed together.
    for row in document["failures"]:
        names.setdefault(row["message"], []).append(row["agent"])
    causes = ((tag("h3", ", ".join(agents)), tag("pre", message)) for message, agents in names.items())
    warning = section(title, note, causes)
    warning.set("class", "alarm")
    return warning


def facts(document: Document, **others: str) -> Element:
    """What a document was measured with: the components, the versions and any `others`."""
    components = document["components"]
    found = others | {"components": f"{components['name']}, fingerprint {components['fingerprint']}"}
    return tag(
        "dl",
        ((tag("dt", name), tag("dd", str(fact))) for name, fact in (found | document["versions"]).items()),
    )

"""Building HTML and SVG as a tree. Strings only ever become text, so no name can turn into markup."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias
from xml.etree.ElementTree import Element

Content: TypeAlias = "str | Element | Iterable[Content] | None"


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Element:
    """In an attribute's name `_` stands for `-`, and a last one is dropped, as in `class_`."""
    element = Element(name)
    for key, value in attributes.items():
        if value is not None:
            element.set(
                key.rstrip("_").replace("_", "-"), value if isinstance(value, str) else f"{value:.5g}"
            )
    for part in _flatten(content):
        if isinstance(part, Element):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + part
        else:
            element.text = (element.text or "") + part
    return element


def _flatten(content: Content) -> Iterator[str | Element]:
    if isinstance(content, str | Element):
        yield content
    elif content is not None:
        for part in content:
            yield from _flatten(part)


def section(title: str, note: str, *content: Content) -> Element:
    return tag("section", tag("h2", title), tag("p", note, class_="note"), content)


def table(
    columns: Sequence[Content],
    rows: Iterable[Sequence[Content]],
    names: Sequence[str] = (),
    sentences: Sequence[str] = (),
) -> Element:
    """The first cell of each row heads it, and the row's sentence, if it has one, stands under it.

    On a phone each row becomes a card, in which every cell has the name of its column. Those are the
    `columns` themselves, unless `names` gives them as plain text.
    """
    head = tag("thead", tag("tr", (tag("th", column, scope="col") for column in columns)))
    labels, body = [str(name) for name in names or columns][1:], []
    for index, (first, *rest) in enumerate(rows):
        cells = (tag("td", cell, data_column=label) for cell, label in zip(rest, labels, strict=True))
        body.append(tag("tr", tag("th", first, scope="row"), cells))
        if sentences and sentences[index]:
            body.append(tag("tr", tag("td", sentences[index], colspan=len(columns)), class_="words"))
    layout = None if len(columns) <= 2 else "cards halves" if len(columns) in (3, 5) else "cards"
    grid = tag("table", head, tag("tbody", body), class_=layout)
    return tag("div", grid, class_="scrolls", tabindex="0")


def folded(title: Content, *content: Content, is_open: bool = False) -> Element:
    return tag("details", tag("summary", title), content, open="" if is_open else None)

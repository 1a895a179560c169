"""A table as a value, which is built once and printed as text, CSV, LaTeX or HTML."""

import csv
import io
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from ink_agents.report import charts, latex, markup
from ink_agents.report.markup import Content, tag


class Unit(NamedTuple):
    scale: float
    form: str
    suffix: str = ""

    def number(self, value: float) -> str:
        return format(self.scale * value, self.form)


RATE, POINTS, POINTS_GAP = Unit(100, ".1f", "%"), Unit(100, ".1f"), Unit(100, "+.1f")
_FOOTNOTE_LETTERS = 90  # on a line
MEAN, MEAN_GAP = Unit(1, ".2f"), Unit(1, "+.2f")


@dataclass(frozen=True)
class Figure:
    """A measured number, with its 95% interval if it has one."""

    value: float
    unit: Unit
    interval: Sequence[float] | None = None
    stands_out: bool = False  # It is starred in text, and bold in a page.
    warning: str = ""  # Every format must show it, since the number misleads without it.
    details: tuple[str, ...] = ()  # Only a page has room for these and for the drawing.
    drawing: Element | None = None

    @property
    def text(self) -> str:
        return self.unit.number(self.value) + self.unit.suffix

    @property
    def span(self) -> str:
        return " to ".join(map(self.unit.number, self.interval or ()))


class Label(NamedTuple):
    """A name. A page shows the marker of its series before it, and its note under it."""

    text: str
    note: str = ""
    series: int | None = None


class Sentence(NamedTuple):
    """Words that end a row. Text and pages give them a line of their own, and LaTeX leaves them out."""

    text: str


Cell: TypeAlias = Figure | Label | Sentence | str | float | None


class Table(NamedTuple):
    title: str
    note: str
    columns: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]  # The first cell of a row names it.
    footnotes: Sequence[str] = ()  # Every format but CSV must show them, since the table misleads without.


def printable(text: str) -> str:
    """Control characters in a name must not drive the terminal."""
    return text if text.isprintable() else repr(text)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines of text, with the first column to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    ]


def as_text(table: Table) -> str:
    """The table for a terminal. Intervals and warnings stand under their figures."""
    grid, sentences = [_text_row(table.columns)], {}
    for row in table.rows:
        grid.append(_text_row(row))
        figures = [cell if isinstance(cell, Figure) else None for cell in _without_sentences(row)]
        for part in ("span", "warning"):
            under = [getattr(figure, part, "") for figure in figures]
            grid += [under] if any(under) else []
        sentences[len(grid) - 1] = [f"  {printable(cell.text)}" for cell in row if isinstance(cell, Sentence)]
    lines = aligned(grid)
    body = [text for index, line in enumerate(lines) for text in (line, *sentences.get(index, ()))]
    body.insert(1, "-" * max(map(len, lines)))
    if any(isinstance(cell, Figure) and cell.stands_out for row in table.rows for cell in row):
        body.append("* The 95% interval leaves out zero.")
    body += _footnote_lines([table])
    return "\n".join([printable(table.title), "", *body] if table.title else body)


def as_csv(table: Table) -> str:
    """The table for a spreadsheet. Its cells are plain text and numbers, which are written in full."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in (table.columns, *table.rows))
    return text.getvalue()


def as_latex(tables: Sequence[Table], comments: Iterable[str], named: int = 1) -> str:
    """Tables with the same columns as one `tabular`, each under its title if it has one.

    The first `named` columns hold names, and are set to the left.
    """
    head = [_latex_cell(cell) for cell in _without_sentences(tables[0].columns)]
    blocks = []
    for table in tables:
        title = rf"\multicolumn{{{len(head)}}}{{l}}{{\emph{{{latex.escaped(table.title)}}}}}"
        rows = [[_latex_cell(cell) for cell in _without_sentences(row)] for row in table.rows]
        blocks.append([[title], *rows] if table.title else rows)
    alignment = "l" * named + "r" * (len(head) - named)
    return latex.tabular(comments, alignment, head, *blocks, footnotes=_footnote_lines(tables))


def as_html(table: Table) -> Element:
    rows = ([_html_cell(cell) for cell in _without_sentences(row)] for row in table.rows)
    sentences = [" ".join(cell.text for cell in row if isinstance(cell, Sentence)) for row in table.rows]
    columns = _without_sentences(table.columns)
    grid = markup.table([*map(_html_cell, columns)], rows, [*map(_column_name, columns)], sentences)
    return tag(
        "div", grid, tag("p", " ".join(table.footnotes), class_="footnote") if table.footnotes else None
    )


def as_section(table: Table | None, *above: Content) -> Element | None:
    """The table in a page, under its title, its note and whatever is given as `above`."""
    return table and markup.section(table.title, table.note, above, as_html(table))


def _footnote_lines(tables: Sequence[Table]) -> list[str]:
    notes = dict.fromkeys(note for table in tables for note in table.footnotes)
    return textwrap.wrap(" ".join(map(printable, notes)), _FOOTNOTE_LETTERS, break_on_hyphens=False)


def _column_name(cell: Cell) -> str:
    return f"{cell.text}\n{cell.note}".rstrip() if isinstance(cell, Label) else str(cell)


def _without_sentences(row: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in row if not isinstance(cell, Sentence)]


def _text_row(row: Sequence[Cell]) -> list[str]:
    return [_text_cell(cell) for cell in _without_sentences(row)]


def _text_cell(cell: Cell) -> str:
    if isinstance(cell, Figure):
        return "*" * cell.stands_out + cell.text
    return "-" if cell is None else printable(cell.text if isinstance(cell, Label) else str(cell))


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str) and (cell.lstrip()[:1] in set("=+-@") or cell[:1] in set("\t\r\n")):
        return f"'{cell}"  # Otherwise a spreadsheet would run it as a formula.
    return int(cell) if isinstance(cell, bool) else cell


def _latex_cell(cell: Cell) -> str:
    if not isinstance(cell, Figure):
        return "--" if cell is None else latex.escaped(cell.text if isinstance(cell, Label) else str(cell))
    value, *ends = (
        cell.unit.number(each).replace("-", "$-$") for each in (cell.value, *(cell.interval or ()))
    )
    small = [f"[{', '.join(ends)}]"] * bool(ends) + [f"({latex.escaped(cell.warning)})"] * bool(cell.warning)
    return rf"{value} {{\scriptsize {' '.join(small)}}}" if small else value


def _html_cell(cell: Cell) -> Content:
    if isinstance(cell, Figure):
        is_bold = cell.stands_out or cell.unit == RATE
        return (
            tag("b" if is_bold else "span", cell.text.replace("-", "−")),
            (tag("small", line.replace("-", "−")) for line in (cell.span, *cell.details) if line),
            tag("small", cell.warning, class_="alarm") if cell.warning else None,
            cell.drawing,
        )
    if isinstance(cell, Label):
        marker = None if cell.series is None else charts.swatch(cell.series)
        note = tag("small", cell.note, class_="flush" if marker is None else None) if cell.note else None
        return marker, cell.text, note
    return "–" if cell is None else str(cell)

"""The report of a contest."""

import json
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ink_agents.evaluation.contests.rules import PATIENCE
from ink_agents.evaluation.document import Document
from ink_agents.report import charts
from ink_agents.report.contest_text import causes, moment, ranking_csv, summary
from ink_agents.report.markup import Content, folded, section, table, tag
from ink_agents.report.page import downloads
from ink_agents.report.sheet import write_sheet
from ink_env.render.words import count_of
from ink_env.storage.files import AnyPath


def write_contest(document: Document, path: AnyPath) -> None:
    """Write the page for `document`, as `ink contest --json` prints it."""
    files = (("JSON", "contest.json", json.dumps(document)), ("CSV", "ranking.csv", ranking_csv(document)))
    sections = _ranking(document), _forfeits(document), _printed(document), _provenance(document)
    write_sheet(path, "INK contest", "Contest report", summary(document), downloads(files), sections)


def _ranking(document: Document) -> Element:
    rows: Iterator[list[Content]] = (
        [
            f"{row['rank']}. {row['agent']}",
            [
                tag("b", f"{row['win_rate']:.1%}"),
                tag("small", "{:.1f} to {:.1f}".format(*(100 * end for end in row["interval"]))),
                charts.interval_strip(charts.Estimate(row["win_rate"], *row["interval"]), 0, 1, 0, 0),
            ],
            _gap(100 * pair["difference"], [100 * end for end in pair["interval"]]) if pair else "–",
            f"{row['mean_bottles_left']:.2f}",
            _gap(pair["bottles_difference"], pair["bottles_interval"]) if pair else "–",
            [f"{row['forfeits']:,}", tag("small", causes(row))],
        ]
        for row, pair in zip(document["ranking"], [*document["paired"], None], strict=True)
    )
    note = (
        "By wins, then by bottles left, then by forfeits. A forfeit is a loss with every bottle left. "
        "Each gap is to the next entry, on the same deals. It is bold where its 95% interval leaves out "
        "zero; elsewhere, luck alone may have put the two in this order."
    )
    heads = ["Entry", "Win rate", "Gap, in points", "Bottles left", "Gap, in bottles", "Forfeits"]
    return section("Ranking", note, table(heads, rows))


def _gap(value: float, interval: list[float]) -> Content:
    middle, low, high = (f"{each:+.1f}".replace("-", "−") for each in (value, *interval))
    return tag("span" if interval[0] <= 0 <= interval[1] else "b", middle), tag("small", f"{low} to {high}")


def _forfeits(document: Document) -> Element | None:
    parts = [
        [
            tag("h3", row["agent"]),
            tag(
                "p",
                f"{count_of(row['forfeits'], 'forfeit')}: {causes(row)}. The first was in {moment(first)}.",
            ),
            tag("pre", _legible(first["message"])),
            tag("pre", first["command"]),
            folded("What it had last printed", tag("pre", _legible(first["printed"])))
            if first["printed"]
            else None,
        ]
        for row in document["ranking"]
        if (first := row["first_forfeit"])
    ]
    note = (
        f"Each command repeats an entry's games as far as its first forfeit. One that hangs or fails to load "
        f"{PATIENCE} times in a row is tried ever more rarely, and forfeits the games between."
    )
    return section("Forfeits", note, parts) if parts else None


def _printed(document: Document) -> Element | None:
    rows = [row for row in document["ranking"] if row["printed"]]
    parts = (folded(row["agent"], tag("pre", _legible(row["printed"]))) for row in rows)
    return section("What the entries printed", "The start and the end of it.", parts) if rows else None


def _provenance(document: Document) -> Element:
    components, limits = document["components"], document["limits"]
    facts = {
        "limits": "{move_seconds:g} s a move, {load_seconds:g} s to load, {memory_mb:,.0f} MB".format(
            **limits
        ),
        "components": f"{components['name']}, fingerprint {components['fingerprint']}",
        **document["versions"],
    }
    return section(
        "To reproduce",
        "A forfeit for time or memory also depends on the machine and on its load.",
        tag("pre", document["command"]),
        tag("dl", ((tag("dt", name), tag("dd", str(fact))) for name, fact in facts.items())),
    )


def _legible(text: str) -> str:
    return "".join(
        each if each.isprintable() or each in "\n\t" else "\ufffd" for each in text.replace("\r", "")
    )

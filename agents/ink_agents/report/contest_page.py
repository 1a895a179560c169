"""The report of a contest."""

import json
from xml.etree.ElementTree import Element

from ink_agents.evaluation.contests.rules import PATIENCE, PATIENCE_WITH_ERRORS
from ink_agents.evaluation.document import Document
from ink_agents.report.contest_text import causes, moment, ranking_csv, ranking_table, summary
from ink_agents.report.markup import folded, section, tag
from ink_agents.report.sheet import downloads, facts, write_sheet
from ink_agents.report.tables import as_section
from ink_env.render.words import count_of
from ink_env.storage.files import AnyPath


def write_contest(document: Document, path: AnyPath) -> None:
    """Write the page for `document`, as `ink contest --json` prints it."""
    files = (("JSON", "contest.json", json.dumps(document)), ("CSV", "ranking.csv", ranking_csv(document)))
    sections = (
        as_section(ranking_table(document)),
        _forfeits(document),
        _printed(document),
        _provenance(document),
    )
    write_sheet(path, "INK contest", "Contest report", summary(document), downloads(files), sections)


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
        f"{PATIENCE} times in a row, or fails in any way {PATIENCE_WITH_ERRORS} times in a row, is tried "
        "ever more rarely, and forfeits the games between."
    )
    return section("Forfeits", note, parts) if parts else None


def _printed(document: Document) -> Element | None:
    rows = [row for row in document["ranking"] if row["printed"]]
    parts = (folded(row["agent"], tag("pre", _legible(row["printed"]))) for row in rows)
    return section("What the entries printed", "The start and the end of it.", parts) if rows else None


def _provenance(document: Document) -> Element:
    limits = "{move_seconds:g} s a move, {load_seconds:g} s to load, {memory_mb:,.0f} MB".format(
        **document["limits"]
    )
    if bank := document["limits"].get("bank_seconds"):
        limits += f", a bank of {bank:g} s a game"
    return section(
        "To reproduce",
        "A forfeit for time or memory also depends on the machine and on its load.",
        tag("pre", document["command"]),
        facts(document, limits=limits),
    )


def _legible(text: str) -> str:
    return "".join(
        each if each.isprintable() or each in "\n\t" else "\ufffd" for each in text.replace("\r", "")
    )

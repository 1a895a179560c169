"""A contest's ranking, as a table, as text for a terminal and as CSV."""

from ink_agents.evaluation.contests.rules import CAUSES
from ink_agents.evaluation.document import Document
from ink_agents.report import charts
from ink_agents.report.benchmark_tables import gap
from ink_agents.report.phrases import deals_phrase
from ink_agents.report.tables import MEAN, RATE, Cell, Figure, Label, Table, as_csv, as_text, printable
from ink_env.render.words import count_of

_CSV_COLUMNS = ("rank", "agent", "games", "wins", "ties", "forfeits", "win_rate", "low", "high")
_CSV_LATER = ("mean_bottles_left", "differs_from_next")
_MESSAGE_CHARACTERS = 300


def summary(document: Document) -> str:
    """One sentence that says what was played in the contest of this `document`."""
    games = count_of(document["ranking"][0]["games"], "game")
    players = document["players"]
    where = f"at {document['levels'][0].capitalize()}" if players == 1 else f"at tables of {players}"
    tiles = (
        "" if document["components"]["standard"] else f", with the {document['components']['name']!r} tiles"
    )
    clock = "{move_seconds:g} s a move".format(**document["limits"])
    if bank := document["limits"].get("bank_seconds"):
        clock += f" and a bank of {bank:g} s"
    deals = document["deals"]
    if players == 1:
        return f"{games} each {where}{tiles}, with {clock}, on {deals_phrase(deals)}."
    rounds = f"{count_of(deals['games'], 'round')} from seed {deals['first_seed']}"
    return f"{games} each {where}{tiles}, with {clock}, in {rounds}."


def _gaps(document: Document) -> str:
    where = "on the same deals" if document["players"] == 1 else "in the same rounds"
    return f"Each gap is to the next entry, {where}."


def causes(row: Document) -> str:
    """The forfeits of one `row` of the ranking, counted by their causes."""
    return ", ".join(f"{count:,} {CAUSES[cause]}" for cause, count in row["causes"].items())


def moment(forfeit: Document) -> str:
    """The game and the turn of a `forfeit`, in words."""
    return f"game {forfeit['game']} (seed {forfeit['seed']}), turn {forfeit['turn']}"


def ranking_table(document: Document) -> Table:
    """The ranking of a contest's `document`, with a row for each entry."""
    rows: list[list[Cell]] = []
    for row, pair in zip(document["ranking"], [*document["paired"], None], strict=True):
        strip = charts.interval_strip(charts.Estimate(row["win_rate"], *row["interval"]), 0, 1, 0, 0)
        rows.append(
            [
                f"{row['rank']}. {row['agent']}",
                Figure(row["win_rate"], RATE, row["interval"], drawing=strip),
                Label(f"{row['forfeits']:,}", causes(row)),
                pair and gap(pair),
                Figure(row["mean_bottles_left"], MEAN),
                pair and gap(pair, "bottles_"),
            ]
        )
    note = (
        "By wins, then by bottles left, then by forfeits. A forfeit is a loss with every bottle left. "
        f"{_gaps(document)} It is bold where its 95% interval leaves out "
        "zero; elsewhere, luck alone may have put the two in this order."
    )
    columns = ["Entry", "Win rate", "Forfeits", "Gap, in points", "Bottles left", "Gap, in bottles"]
    return Table("Ranking", note, columns, rows)


def contest_text(document: Document) -> str:
    """What `ink contest` prints for this `document`: the ranking, and each entry's first forfeit."""
    text = [as_text(ranking_table(document)._replace(title=summary(document))), ""]
    text.append(f"Under a figure is its 95% interval. {_gaps(document)}")
    for row in document["ranking"]:
        if first := row["first_forfeit"]:
            text += [
                "",
                f"{printable(row['agent'])} forfeited {count_of(row['forfeits'], 'game')}: {causes(row)}.",
                f"  First in {moment(first)}: {printable(first['message'][:_MESSAGE_CHARACTERS])}",
                *(f"  It last printed: {printable(line)}" for line in _last_line(first["printed"])),
                f"  To repeat it: {printable(first['command'])}",
            ]
    return "\n".join(text)


def ranking_csv(document: Document) -> str:
    """The ranking of this `document` as CSV, with a column for each cause of a forfeit."""
    columns = [*_CSV_COLUMNS, *_CSV_LATER]
    rows = []
    for row in document["ranking"]:
        cells = row | dict(zip(("low", "high"), row["interval"], strict=True))
        rows.append(
            [*(cells[column] for column in columns), *(row["causes"].get(cause, 0) for cause in CAUSES)]
        )
    return as_csv(Table("", "", [*columns, *(f"forfeits_{cause}" for cause in CAUSES)], rows))


def _last_line(printed: str) -> list[str]:
    return [line[-_MESSAGE_CHARACTERS:] for line in printed.strip().splitlines()[-1:]]

"""A contest's ranking for a terminal and as CSV, and the sentences that the page shares."""

import csv
import io

from ink_agents.evaluation.contests.rules import CAUSES
from ink_agents.evaluation.document import Document
from ink_agents.report.exports import csv_cell, deals_phrase
from ink_agents.report.terminal import columns, printable
from ink_env.render.words import count_of

_CSV_COLUMNS = ("rank", "agent", "games", "wins", "ties", "forfeits", "win_rate", "low", "high")
_CSV_LATER = ("mean_bottles_left", "differs_from_next")
_MESSAGE_CHARACTERS = 300


def summary(document: Document) -> str:
    games = count_of(document["ranking"][0]["games"], "game")
    players = document["players"]
    where = f"at {document['levels'][0].capitalize()}" if players == 1 else f"at tables of {players}"
    tiles = (
        "" if document["components"]["standard"] else f", with the {document['components']['name']!r} tiles"
    )
    seconds = document["limits"]["move_seconds"]
    return f"{games} each {where}{tiles}, with {seconds:g} s a move, on {deals_phrase(document['deals'])}."


def causes(row: Document) -> str:
    return ", ".join(f"{count:,} {CAUSES[cause]}" for cause, count in row["causes"].items())


def moment(forfeit: Document) -> str:
    return f"game {forfeit['game']} (seed {forfeit['seed']}), turn {forfeit['turn']}"


def contest_text(document: Document) -> str:
    ranking, width = document["ranking"], len(str(len(document["ranking"])))
    rows = [[f"{'':{width}}  entry", "wins", "win rate", "95% interval", "bottles left", "forfeits", "lead"]]
    for row, pair in zip(ranking, [*document["paired"], None], strict=True):
        lead = f"{_lead(pair)}{'*' if row['differs_from_next'] else ' '}" if pair else ""
        rows.append(
            [
                f"{row['rank']:{width}}  {printable(row['agent'])}",
                f"{row['wins']:,}",
                f"{row['win_rate']:.1%}",
                "{:.1f}-{:.1f}".format(*(100 * end for end in row["interval"])),
                f"{row['mean_bottles_left']:.2f}",
                f"{row['forfeits']:,}",
                lead,
            ]
        )
    heading, *lines = columns(rows)
    text = [summary(document), "", heading, "-" * len(heading), *lines]
    if document["paired"]:
        text += ["", "The lead is over the next entry on the same deals (*: the 95% interval excludes 0)."]
    for row in ranking:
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
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_CSV_COLUMNS, *_CSV_LATER, *(f"forfeits_{cause}" for cause in CAUSES)])
    for row in document["ranking"]:
        cells = row | dict(zip(("low", "high"), row["interval"], strict=True))
        own = (csv_cell(cells[column]) for column in (*_CSV_COLUMNS, *_CSV_LATER))
        writer.writerow([*own, *(row["causes"].get(cause, 0) for cause in CAUSES)])
    return text.getvalue()


def _lead(pair: Document) -> str:
    if round(pair["difference"], 9):
        return f"{100 * pair['difference']:.1f} points"
    return f"{abs(pair['bottles_difference']):.2f} bottles"


def _last_line(printed: str) -> list[str]:
    return [line[-_MESSAGE_CHARACTERS:] for line in printed.strip().splitlines()[-1:]]

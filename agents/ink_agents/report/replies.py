"""What the language models of a benchmark said: how often it was refused, and their worst mistakes."""

from xml.etree.ElementTree import Element

from ink_agents.evaluation.document import Document
from ink_agents.report import phrases
from ink_agents.report.markup import Content, folded, section, tag
from ink_agents.report.tables import RATE, Cell, Figure, Table
from ink_env import Game
from ink_env.text import prompt_of

_MOST_QUOTED = 6_000  # A longer reply is shown by its end, where its move is.
_COUNTS = {
    "Unreadable": "unreadable",
    "Illegal": "illegal",
    "Cut off": "cut_off",
    "Games forfeited": "forfeits",
    "Tokens in": "prompt_tokens",
    "Tokens out": "reply_tokens",
}


def replies(document: Document) -> Table | None:
    rows: list[list[Cell]] = [
        [
            f"{result['agent']}, {result['level'].capitalize()}",
            f"{counts['calls']:,}",
            Figure(counts["refused_share"], RATE),
            *(f"{counts[key]:,}" for key in _COUNTS.values()),
        ]
        for result in document["results"]
        if (counts := result.get("replies"))
    ]
    note = "A refused reply gets the cause and another try. A game is forfeited when the tries are used up."
    return Table("Replies", note, ["Agent", "Calls", "Refused", *_COUNTS], rows) if rows else None


def own_words(document: Document) -> Element | None:
    parts = [
        _blunder(result, move) for result in document["results"] for move in result.get("blunders") or ()
    ]
    note = "Each is shown with the reply that played it."
    return section("The worst mistakes, in the model's own words", note, parts) if parts else None


def _blunder(result: Document, move: Document) -> Content:
    seed = result["per_game"]["seed"][move["game"]] if result.get("per_game") else None
    place = f"{result['agent']}, {result['level'].capitalize()}, {'' if seed is None else f'seed {seed}, '}"
    return (
        tag("h3", f"{place}turn {move['turn']}"),
        tag("p", f"{phrases.price(move)}: it {phrases.mistake(move)}.", class_="note"),
        folded("The position", tag("pre", prompt_of(Game.from_record(move["record"])))),
        folded("Its reasoning", _quoted(move["reasoning"])) if move.get("reasoning") else None,
        _quoted(move.get("reply", "")),
    )


def _quoted(text: str) -> Element:
    end = "".join(each if each.isprintable() or each in "\n\t" else " " for each in text[-_MOST_QUOTED:])
    return tag("pre", "… " * (len(text) > _MOST_QUOTED) + end)

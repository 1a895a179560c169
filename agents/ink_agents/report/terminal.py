"""The results of a benchmark and of an arena, as text for a terminal."""

from collections.abc import Sequence
from itertools import islice

from ink_agents.analysis.kinds import in_order
from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.evaluation.methods import verdict
from ink_agents.report.exports import deals_phrase, is_adjusted, rate_rows
from ink_env.render.words import count_of, effect_title


def benchmark_text(document: Document) -> str:
    levels, first = document["levels"], document["agents"][0]["name"]
    rates, bottles = [["agent", *levels, "ms/game"]], []
    for name, _, by_level in rate_rows(document):
        results = [by_level.get(level) for level in levels]
        rates.append([printable(name), *(rate_text(result) for result in results), _milliseconds(by_level)])
        rates.append(["", *(span_text(result["interval"]) if result else "" for result in results), ""])
        bottles.append([printable(name), *(_bottles(result) for result in results), ""])
    heading = f"Win rate with 95% interval, on {deals_phrase(document['deals'])}{task_phrase(document)}"
    if not document["components"]["standard"]:
        heading += f", with the components {document['components']['name']!r}"

    leads: dict[str, dict[str, Document]] = {}
    for pair in document["paired"]:
        if pair["first"] == first:
            leads.setdefault(printable(pair["second"]), {})[pair["level"]] = pair
    note = "on the same deals (*: the 95% interval excludes 0)"
    tables = {
        heading: rates,
        "Bottles left, on average": bottles,
        f"Lead of {printable(first)} on the same deals, in points (*: the 95% interval excludes 0)": [
            [name, *(_lead(pairs.get(level)) for level in levels), ""] for name, pairs in leads.items()
        ],
        f"Bottles left by {printable(first)} less those of each other, {note}": [
            [name, *(_bottles_gap(pairs.get(level)) for level in levels), ""] for name, pairs in leads.items()
        ],
    }
    tables |= _adjusted_tables(document, leads) | _mistakes_tables(document)
    lines = iter(columns([row for rows in tables.values() for row in rows]))  # together, so that they line up
    text = []
    for title, rows in tables.items():
        text += ["", title, "", *islice(lines, len(rows))] if rows else []
    text.insert(4, "-" * len(text[3]))
    if len(levels) > 1 and (means := document.get("interquartile_means")):
        rows = [[printable(each["group"]), rate_text(each), span_text(each["interval"])] for each in means]
        text += ["", "Interquartile mean of the win rates over runs and levels", "", *columns(rows)]
    text += comparisons_text(document)
    if not document["complete"]:
        text += ["", "Not every game was played. Where some were, the table gives wins/games."]
    return "\n".join(text[1:])


def comparisons_text(document: Document) -> list[str]:
    """The lines for `paired_groups`, if there are any."""
    lines = []
    for pair in document.get("paired_groups", []):
        (low, high), (fewest, most) = pair["interval"], pair["bottles_interval"]
        figures = f"{100 * pair['difference']:+.1f} points ({100 * low:+.1f} to {100 * high:+.1f}), "
        figures += f"{pair['bottles_difference']:+.2f} bottles left ({fewest:+.2f} to {most:+.2f})"
        if (chance := pair["probability_of_improvement"]) is not None:
            figures += ", P(improvement) {:.2f} ({:.2f} to {:.2f})".format(
                chance, *pair["improvement_interval"]
            )
        heading = f"{pair['first']} less {pair['second']}, {pair['level']}"
        lines += [printable(heading), f"  {figures}", f"  {printable(verdict(pair))}"]
    return lines and [
        "",
        "Differences on the same deals, with 95% intervals over seeds and deals",
        "",
        *lines,
    ]


def _adjusted_tables(document: Document, leads: dict[str, dict[str, Document]]) -> dict[str, list[list[str]]]:
    if not is_adjusted(document):
        return {}
    levels, rates = document["levels"], []
    for name, _, by_level in islice(rate_rows(document), len(document["agents"])):
        results = [by_level.get(level, {}).get("adjusted") for level in levels]
        rates.append([printable(name), *map(rate_text, results), ""])
        rates.append(["", *(span_text(result["interval"]) if result else "" for result in results), ""])
    return {
        f"Win rate with the luck taken out, as {printable(document['judge']['name'])} measures it": rates,
        f"Lead of {printable(document['agents'][0]['name'])} with the luck taken out": [
            [name, *(_lead(pairs.get(level, {}).get("adjusted")) for level in levels), ""]
            for name, pairs in leads.items()
        ],
    }


def _mistakes_tables(document: Document) -> dict[str, list[list[str]]]:
    tables = {}
    for name, _, by_level in rate_rows(document):
        found = {level: result["mistakes"] for level, result in by_level.items() if "mistakes" in result}
        if found:
            has_chances = all(each["loss"] is not None for each in found.values())
            unit, key, scale = (
                ("Points of winning chance", "loss", 100) if has_chances else ("Turns", "turns_lost", 1)
            )
            losses = {
                (part["kind"], level): scale * part[key]
                for level in found
                for part in found[level]["by_kind"]
            }
            games = count_of(next(iter(found.values()))["games"], "game")
            tables[f"{unit} that {printable(name)} loses in a game, over {games}"] = [
                [
                    effect_title(kind),
                    *(
                        f"{losses.get((kind, level), 0):.{1 if has_chances else 2}f}"
                        if level in found
                        else "-"
                        for level in document["levels"]
                    ),
                    "",
                ]
                for kind in in_order({kind for kind, _ in losses})
            ]
    return tables


def arena_text(document: Document) -> str:
    results, is_round_robin = document["results"], len(document["results"]) > document["players"]
    rows = [
        ["agent", "win share", "95% interval", "outright", "shared", "bottles left", "rating", "95% interval"]
    ]
    for row in results:
        figures = [f"{row['win_share']:.1%}", span_text(row["interval"]), str(row["wins"]), str(row["ties"])]
        rating = [f"{row['rating']:+.0f}", "{:+.0f} to {:+.0f}".format(*row["rating_interval"])]
        rows.append([printable(row["agent"]), *figures, f"{row['mean_bottles_left']:.2f}", *rating])
    lines = columns(rows)
    seats = ", ".join(f"{share:.1%}" for share in document["seat_shares"])
    how = "each played by every pair from both seats" if is_round_robin else "each with the seats rotated"
    heading = f"{document['games']:,} games: {deals_phrase(document['deals'])}, {how}"
    lines = [heading, "", lines[0], "-" * len(lines[0]), *lines[1:], ""]
    if is_round_robin:
        lines += ["The row's win share against the column:", *_cross_table(document), ""]
    return "\n".join([*lines, f"Win share by seat: {seats}"])


def _cross_table(document: Document) -> list[str]:
    names = [f"{number} {printable(row['agent'])}" for number, row in enumerate(document["results"], 1)]
    cells = [[name] + [""] * len(names) for name in names]
    for pair in document["pairs"]:
        cells[pair["first"]][1 + pair["second"]] = f"{pair['win_share']:.1%}"
        cells[pair["second"]][1 + pair["first"]] = f"{1 - pair['win_share']:.1%}"
    return columns([["", *map(str, range(1, len(names) + 1))], *cells])


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    ]


def printable(text: str) -> str:
    """Control characters in a name must not drive the terminal."""
    return text if text.isprintable() else repr(text)


def rate_text(result: Document | None) -> str:
    if result is None:
        return "-"
    return (
        f"{result['win_rate']:.1%}" if result.get("complete", True) else f"{result['wins']}/{result['games']}"
    )


def span_text(interval: Sequence[float]) -> str:
    return f"{100 * interval[0]:.1f}-{100 * interval[1]:.1f}"


def _lead(pair: Document | None) -> str:
    if pair is None:
        return "-"
    low, high = pair["interval"]
    return f"{100 * pair['difference']:+.1f}{' ' if low <= 0 <= high else '*'}"


def _bottles(result: Document | None) -> str:
    return "-" if result is None else f"{result['mean_bottles_left']:.2f}"


def _bottles_gap(pair: Document | None) -> str:
    if pair is None:
        return "-"
    low, high = pair["bottles_interval"]
    return f"{pair['bottles_difference']:+.2f}{' ' if low <= 0 <= high else '*'}"


def _milliseconds(by_level: dict[str, Document]) -> str:
    times = [result["seconds_per_game"] for result in by_level.values() if "seconds_per_game" in result]
    if not times:
        return ""
    mean = 1000 * sum(times) / len(times)
    return f"{mean:.2f}" if mean < 10 else f"{mean:.0f}"

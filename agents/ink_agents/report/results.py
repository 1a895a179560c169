"""The sections of the report that show results. They lay figures out, and compute none."""

from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.evaluation.methods import verdict
from ink_agents.report import charts, mistakes, phrases
from ink_agents.report.charts import Estimate
from ink_agents.report.exports import is_adjusted, rate_rows
from ink_agents.report.markup import Content, folded, section, table, tag
from ink_env import LEVELS
from ink_env.render.words import COLOUR_NAMES, count_of, effect_title

_INTERVALS = ("interval", "bottles_interval")
_PLAIN = 5  # the series that is drawn in black


def win_rates(document: Document) -> Element:
    rows, levels = list(rate_rows(document)), document["levels"]
    chart = charts.rate_chart(
        [f"{level.capitalize()}, {LEVELS[level]} turns" if level in LEVELS else level for level in levels],
        [
            [estimate_of(results[level]) if level in results else None for level in levels]
            for *_, results in rows
        ],
    )
    cells = (
        [[_named(name, index), tag("small", track)], *(rate_cell(results.get(level)) for level in levels)]
        for index, (name, track, results) in enumerate(rows)
    )
    note = (
        "The share of games won, with its 95% interval. Under each agent is its track: what it decides from."
    )
    if document["groups"]:
        note += " A group's interval also covers the spread between its training runs."
    return section(
        "Win rate by level",
        note,
        charts.legend({index: name for index, (name, *_) in enumerate(rows)}),
        chart,
        table(["Agent", *map(str.capitalize, levels)], cells),
    )


def paired_differences(document: Document) -> Element | None:
    differences = _differences(document, lambda pair: estimate_of(pair, "difference"), _points)
    note = "On the same deals, in percentage points. Bold where the 95% interval leaves out zero, the tick."
    return None if differences is None else section("Paired differences", note, differences)


def comparisons(document: Document) -> Element | None:
    if not (pairs := document.get("paired_groups")):
        return None
    wins, bottles = (max(abs(end) for pair in pairs for end in pair[key]) for key in _INTERVALS)

    def cells(pair: Document) -> list[Content]:
        chance, chances = pair["probability_of_improvement"], pair["improvement_interval"]
        return [
            [pair["first"], tag("small", f"minus {pair['second']}", class_="flush")],
            pair["level"].capitalize(),
            _gap(estimate_of(pair, "difference"), _points, wins, _PLAIN, pair["covers_seeds"]),
            _gap(
                Estimate(pair["bottles_difference"], *pair["bottles_interval"]),
                _bottles,
                bottles,
                _PLAIN,
                pair["covers_seeds"],
            ),
            "–" if chance is None else [f"{chance:.2f}", tag("small", "{:.2f} to {:.2f}".format(*chances))],
            tag("p", verdict(pair), class_="words"),
        ]

    note = (
        "On the same deals, with 95% intervals that also cover the spread between training runs. "
        "P(improvement) is the chance that a run of the first wins more than a run of the second."
    )
    head = ["Pair", "Level", "Win rate, in points", "Bottles left", "P(improvement)", "In words"]
    return section(f"Methods compared{task_phrase(document)}", note, table(head, map(cells, pairs)))


def interquartile_means(document: Document) -> Element | None:
    if len(document["levels"]) < 2 or not (means := document.get("interquartile_means")):
        return None
    note = "The mean of the middle half of a method's win rates, over all its runs and levels."
    rows = ([mean["group"], rate_cell(mean)] for mean in means)
    return section("Interquartile mean", note, table(["Method", "Win rate"], rows))


def luck_adjusted(document: Document) -> Element | None:
    if not is_adjusted(document):
        return None

    def cell(result: Document) -> Content:
        worth = round(result["games"] * result["adjusted"]["variance_ratio"])
        return rate_cell(result["adjusted"]), tag("small", f"like {worth:,} games")

    note = (
        f"The win rates and differences, less the luck that {document['judge']['name']} saw in each draw. "
        "They are unbiased, and under each rate is the number of plain games that would be as exact."
    )
    differences = _differences(document, lambda pair: estimate_of(pair["adjusted"], "difference"), _points)
    return section("With the luck taken out", note, _by_level(document, cell), differences)


def mistakes_by_level(document: Document) -> Iterator[Content]:
    for level in document["levels"]:
        results = [
            result for result in document["results"] if result["level"] == level and "mistakes" in result
        ]
        if results:
            rows = [result["mistakes"] for result in results]
            series = [_series(document, result["agent"]) for result in results]
            yield mistakes.by_kind(rows, series, phrases.judge(document["judge"], rows))
            yield mistakes.by_turn(rows, series)


def bottles_differences(document: Document) -> Element | None:
    if not any("bottles_difference" in pair for pair in document["paired"]):
        return None
    differences = _differences(
        document,
        lambda pair: Estimate(pair["bottles_difference"], *pair["bottles_interval"]),
        _bottles,
    )
    note = "On the same deals; fewer is better. This tells agents apart where neither wins often."
    return section("Paired differences in bottles left", note, differences)


def _differences(
    document: Document, measure: Callable[[Document], Estimate], name: Callable[[float], str]
) -> Element | None:
    paired = {(row["first"], row["second"], row["level"]): measure(row) for row in document["paired"]}
    if not paired:
        return None
    reach = max(abs(end) for estimate in paired.values() for end in estimate)

    def cell(estimate: Estimate | None, series: int) -> Content:
        return "–" if estimate is None else _gap(estimate, name, reach, series)

    rows = (
        [
            [_named(first, _series(document, first)), tag("small", f"minus {second}")],
            *(
                cell(paired.get((first, second, level)), _series(document, first))
                for level in document["levels"]
            ),
        ]
        for first, second in dict.fromkeys(key[:2] for key in paired)
    )
    return table(["Pair", *map(str.capitalize, document["levels"])], rows)


def _gap(
    estimate: Estimate, name: Callable[[float], str], reach: float, series: int, may_stand_out: bool = True
) -> Content:
    value, low, high = estimate
    return [
        tag("b" if may_stand_out and (low > 0 or high < 0) else "span", name(value)),
        tag("small", f"{name(low)} to {name(high)}"),
        charts.interval_strip(estimate, -reach, reach, 0, series),
    ]


def bottles_left(document: Document) -> Element:
    bins = max((len(result["bottles_left"]) for result in document["results"]), default=1)

    def cell(result: Document) -> Content:
        series = _series(document, result["agent"])
        return f"{result['mean_bottles_left']:.2f}", charts.histogram(result["bottles_left"], bins, series)

    note = f"The mean at the end of a game, and the spread from 0 (a win, the dark bar) to {bins - 1}."
    return section("Bottles left", note, _by_level(document, cell))


def time_per_game(document: Document) -> Element:
    def cell(result: Document) -> Content:
        seconds = result["seconds_per_game"]
        time = f"{seconds:,.2f} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"
        return time, tag("small", f"{result['mean_turns']:.1f} turns")

    note = "The mean time and length of a game. Times depend on the machine and on its load."
    return section("Time per game", note, _by_level(document, cell))


def by_card(document: Document) -> Element:
    note = "Among the deals with that card on the table. The tick is the agent's rate over all deals."
    tables = _breakdown(document, "card", lambda row: f"{row['card']} · {effect_title(row['effect'])}")
    return section("Win rate by bonus card", note, tables)


def by_palette(document: Document) -> Element:
    def name(row: Document) -> str:
        return f"{row['palette']} · {' and '.join(COLOUR_NAMES[colour] for colour in row['palette'])}"

    note = "Among the deals with that palette card. The tick is the agent's rate over all deals."
    return section("Win rate by palette", note, _breakdown(document, "palette", name))


def worst_losses(document: Document) -> Element:
    def losses(name: str) -> Content:
        items = [
            tag(
                "li",
                f"{result['level'].capitalize()}, seed {loss['seed']}: ",
                f"{count_of(loss['bottles_left'], 'bottle')} left",
                tag("code", loss["command"]) if loss["command"] else None,
            )
            for result in document["results"]
            if result["agent"] == name
            for loss in result["worst_losses"]
        ]
        return tag("ul", items, class_="losses") if items else tag("p", "No losses.")

    return section(
        "Worst losses",
        "Each command plays the game again and shows it. Add --gif FILE at the end for an animation.",
        (folded(_named(name, index), losses(name)) for index, name in enumerate(_names(document))),
    )


def _names(document: Document) -> list[str]:
    return [agent["name"] for agent in document["agents"]]


def _series(document: Document, name: str) -> int:
    return _names(document).index(name)


def _named(name: str, series: int) -> Content:
    return charts.swatch(series), name


def estimate_of(row: Document, key: str = "win_rate") -> Estimate:
    return Estimate(row[key], *row["interval"])


def _points(difference: float) -> str:
    return f"{100 * difference:+.1f}".replace("-", "−")


def _bottles(difference: float) -> str:
    return f"{difference:+.2f}".replace("-", "−")


def rate_cell(row: Document | None) -> Content:
    if row is None:
        return "–"
    value, low, high = estimate_of(row)
    cut_short = (
        None if row.get("complete", True) else tag("small", f"only {row['games']:,} games", class_="alarm")
    )
    return tag("b", f"{value:.1%}"), tag("small", f"{100 * low:.1f} to {100 * high:.1f}"), cut_short


def _by_level(document: Document, cell: Callable[[Document], Content]) -> Element:
    cells = {(result["agent"], result["level"]): cell(result) for result in document["results"]}
    rows = (
        [_named(name, index), *(cells.get((name, level), "–") for level in document["levels"])]
        for index, name in enumerate(_names(document))
    )
    return table(["Agent", *map(str.capitalize, document["levels"])], rows)


def _breakdown(document: Document, key: str, name_row: Callable[[Document], str]) -> Iterator[Element]:
    """A table for each level, of which the first is open."""
    for level in document["levels"]:
        results = [result for result in document["results"] if result["level"] == level]
        if results:
            contents = _breakdown_table(document, results, key, name_row)
            yield folded(level.capitalize(), contents, is_open=level == document["levels"][0])


def _breakdown_table(
    document: Document, results: list[Document], key: str, name_row: Callable[[Document], str]
) -> Element:
    parts = [{row[key]: row for row in result[f"by_{key}"]} for result in results]
    headings = {value: row for part in parts for value, row in part.items()}

    def cell(result: Document, part: Document, value: str) -> Content:
        if value not in part:
            return "–"
        ends = [end for row in part.values() for end in row["interval"]]
        series = _series(document, result["agent"])
        strip = charts.interval_strip(
            estimate_of(part[value]), min(ends), max(ends), result["win_rate"], series
        )
        return tag(
            "div", rate_cell(part[value]), strip, class_="inline", title=f"{part[value]['games']:,} games"
        )

    rows = (
        [
            name_row(headings[value]),
            *(cell(result, part, value) for result, part in zip(results, parts, strict=True)),
        ]
        for value in sorted(headings)
    )
    names = [_named(result["agent"], _series(document, result["agent"])) for result in results]
    return table([key.capitalize(), *names], rows)

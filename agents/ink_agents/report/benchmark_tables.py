"""The tables of a benchmark's document. They lay figures out, and compute none."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from ink_agents.evaluation.document import Document, task_phrase
from ink_agents.evaluation.methods import verdict
from ink_agents.report import charts
from ink_agents.report.charts import Estimate
from ink_agents.report.phrases import deals_phrase, interval_coverage
from ink_agents.report.tables import (
    MEAN,
    MEAN_GAP,
    POINTS_GAP,
    RATE,
    Cell,
    Figure,
    Label,
    Sentence,
    Table,
    Unit,
)
from ink_env.render.words import COLOUR_NAMES, count_of, effect_title

_BLACK = 3  # This series marks what belongs to no one agent.


def rate(row: Document | None) -> Figure | None:
    """The win rate of a result, a group or a part of a result."""
    if row is None:
        return None
    return Figure(row["win_rate"], RATE, row["interval"], warning=_shortfall(row))


def _shortfall(row: Document) -> str:
    return "" if row.get("complete", True) else f"only {count_of(row['games'], 'game')}"


def gap(pair: Document, prefix: str = "") -> Figure:
    """A pair's difference in win rate, or in bottles left with the prefix `bottles_`."""
    low, high = pair[f"{prefix}interval"]
    unit, warning = MEAN_GAP if prefix else POINTS_GAP, "" if pair.get("covers_seeds", True) else "one run"
    return Figure(pair[f"{prefix}difference"], unit, (low, high), not low <= 0 <= high, warning)


def is_adjusted(document: Document) -> bool:
    return any("adjusted" in result for result in document["results"])


def series_of(document: Document, name: str) -> int:
    return [agent["name"] for agent in document["agents"]].index(name)


def win_rates(document: Document) -> Table:
    """A row for each agent, and then for each group. A label's note is its track."""
    tracks = {agent["name"]: agent["track"] for agent in document["agents"]}
    named = [(name, track, "results", "agent", name) for name, track in tracks.items()]
    for name, runs in {row["group"]: row["agents"] for row in document["groups"]}.items():
        shared = ", ".join(sorted({tracks[run] for run in runs}))
        named.append((f"{name} ({len(runs)} runs)", shared, "groups", "group", name))
    rows: list[list[Cell]] = []
    for series, (label, track, part, key, name) in enumerate(named):
        found = {row["level"]: row for row in document[part] if row[key] == name}
        rows.append([Label(label, track, series), *(rate(found.get(level)) for level in document["levels"])])
    title = f"Win rate with 95% interval, on {deals_phrase(document['deals'])}{task_phrase(document)}"
    if not document["components"]["standard"]:
        title += f", with the components {document['components']['name']!r}"
    note = "The share of games won. Under each agent is its track: what it decides from."
    footnotes = ["A group's interval also covers the spread between its training runs."] * bool(
        document["groups"]
    )
    return Table(
        title, note, _level_columns(document, "Agent"), rows, footnotes + versions(document["agents"])
    )


def versions(agents: list[Document], key: str = "name") -> list[str]:
    """A footnote with the frozen names of the built-in agents that played, if any has one."""
    found = dict.fromkeys(f"{each[key]} is {each['version']}" for each in agents if each.get("version"))
    return [f"In this release, {', '.join(found)}."] if found else []


def rates_by_set(document: Document) -> Table | None:
    """A row for each agent and set of components, if the games were dealt from several."""
    rows: list[list[Cell]] = []
    for series, agent in enumerate(document["agents"]):
        results = {each["level"]: each for each in document["results"] if each["agent"] == agent["name"]}
        parts = {(row["name"], level): row for level in results for row in results[level].get("by_set", ())}
        for name in dict.fromkeys(name for name, _ in parts):
            own = [parts.get((name, level)) for level in document["levels"]]
            games = max(row["games"] for row in own if row)
            rows.append(
                [Label(f"{agent['name']} on {name}", count_of(games, "game"), series), *map(rate, own)]
            )
    note = "Each deal draws one of the sets from its seed, so every agent plays the same games on each set."
    return Table("Win rate on each set", note, _level_columns(document, "Agent"), rows) if rows else None


def bottles_left(document: Document) -> Table:
    bins = max((len(result["bottles_left"]) for result in document["results"]), default=1)

    def cell(result: Document) -> Figure:
        spread = charts.histogram(result["bottles_left"], bins, series_of(document, result["agent"]))
        return Figure(result["mean_bottles_left"], MEAN, drawing=spread)

    note = f"The mean at the end of a game, and the spread from 0 (a win, the dark bar) to {bins - 1}."
    return _by_level(document, "Bottles left, on average", note, cell)


def time_per_game(document: Document) -> Table:
    def cell(result: Document) -> Figure:
        seconds = result["seconds_per_game"]
        unit = Unit(1, ",.2f", " s") if seconds >= 0.9995 else Unit(1000, ".3g", " ms")
        return Figure(seconds, unit, details=(f"{result['mean_turns']:.1f} turns",))

    note = (
        "The mean time and length of a game, without compiling. Times depend on the machine and on its load."
    )
    return _by_level(document, "Time per game", note, cell)


def rate_differences(document: Document, pairs: list[Document]) -> Table | None:
    note = "On the same deals, in percentage points. Bold where the 95% interval leaves out zero, the tick."
    return _differences(document, pairs, "Paired differences in win rate, in points", note, gap)


def bottles_differences(document: Document, pairs: list[Document]) -> Table | None:
    note = "On the same deals; fewer is better. This tells agents apart where neither wins often."
    pairs = [pair for pair in pairs if "bottles_difference" in pair]  # The first release did not store it.
    title = "Paired differences in bottles left"
    return _differences(document, pairs, title, note, lambda pair: gap(pair, "bottles_"))


def adjusted_rates(document: Document) -> Table | None:
    if not is_adjusted(document):
        return None

    def cell(result: Document) -> Figure:
        adjusted = result["adjusted"]
        worth = f"like {round(result['games'] * adjusted['variance_ratio']):,} games"
        return Figure(adjusted["win_rate"], RATE, adjusted["interval"], details=(worth,))

    title = f"Win rate with the luck taken out, as {document['judge']['name']} measures it"
    note = "These are unbiased. Under each rate is the number of plain games that would be as exact."
    return _by_level(document, title, note, cell)


def adjusted_differences(document: Document, pairs: list[Document]) -> Table | None:
    title, note = "Paired differences with the luck taken out", "On the same deals, in percentage points."
    pairs = [pair for pair in pairs if "adjusted" in pair]
    return _differences(document, pairs, title, note, lambda pair: gap(pair["adjusted"]))


def comparisons(document: Document, names: Mapping[str, str] | None = None) -> Table | None:
    """The differences between groups of runs. `names` has what to call each, in place of its plain name."""
    if not (pairs := document.get("paired_groups")):
        return None
    rates = _with_strips([(gap(pair), _BLACK) for pair in pairs])
    bottles = _with_strips([(gap(pair, "bottles_"), _BLACK) for pair in pairs])
    rows: list[list[Cell]] = []
    for pair, *gaps in zip(pairs, rates, bottles, strict=True):
        chance = pair["probability_of_improvement"]
        improvement = None if chance is None else Figure(chance, MEAN, pair["improvement_interval"])
        name = _pair_name(renamed(pair, names or {}))
        rows.append([name, pair["level"].capitalize(), *gaps, improvement, Sentence(verdict(pair))])
    note = (
        "Each is the first method less the second, on the same deals, with its 95% interval. "
        "P(improvement) is the chance that a run of the first wins more than a run of the second."
    )
    columns: list[Cell] = ["Difference", "Level", "Win rate", "Bottles left", "P(improvement)"]
    coverage = interval_coverage(
        has_several=any(max(pair["runs"]) > 1 for pair in pairs),
        has_single=not all(pair["covers_seeds"] for pair in pairs),
    )
    return Table(f"Methods compared{task_phrase(document)}", note, columns, rows, [coverage])


def renamed(pair: Document, names: Mapping[str, str]) -> Document:
    return pair | {side: names.get(pair[side], pair[side]) for side in ("first", "second")}


def interquartile_means(document: Document) -> Table | None:
    if len(document["levels"]) < 2 or not (means := document.get("interquartile_means")):
        return None
    note = "The mean of the middle half of a method's win rates, over all its runs and levels."
    rows = [[mean["group"], rate(mean)] for mean in means]
    return Table("Interquartile mean of the win rates", note, ["Method", "Win rate"], rows)


def breakdowns(document: Document, key: str) -> Iterator[Table]:
    """For each level, the win rates by `card` or by `palette`."""
    for level in document["levels"]:
        if results := [result for result in document["results"] if result["level"] == level]:
            names = {row[key]: _part_name(row) for result in results for row in result[f"by_{key}"]}
            labels = [Label(each["agent"], series=series_of(document, each["agent"])) for each in results]
            parts = [_parts(document, result, key) for result in results]
            rows: list[list[Cell]] = [
                [names[each], *(part.get(each) for part in parts)] for each in sorted(names)
            ]
            yield Table(level.capitalize(), "", [key.capitalize(), *labels], rows)


def _part_name(row: Document) -> str:
    if "card" in row:
        return f"{row['card']} · {effect_title(row['effect'])}"
    return f"{row['palette']} · {' and '.join(COLOUR_NAMES[colour] for colour in row['palette'])}"


def _parts(document: Document, result: Document, key: str) -> dict[str, Figure]:
    rows, series = result[f"by_{key}"], series_of(document, result["agent"])
    ends = [end for row in rows for end in row["interval"]]
    figures = {}
    for row in rows:
        estimate = Estimate(row["win_rate"], *row["interval"])
        strip = charts.interval_strip(estimate, min(ends), max(ends), result["win_rate"], series)
        figures[row[key]] = Figure(row["win_rate"], RATE, row["interval"], drawing=strip)
    return figures


def _level_columns(document: Document, first: str) -> list[Cell]:
    return [first, *map(str.capitalize, document["levels"])]


def _by_level(document: Document, title: str, note: str, cell: Callable[[Document], Figure]) -> Table:
    cells = {
        (result["agent"], result["level"]): replace(cell(result), warning=_shortfall(result))
        for result in document["results"]
    }
    rows: list[list[Cell]] = [
        [
            Label(agent["name"], series=series),
            *(cells.get((agent["name"], each)) for each in document["levels"]),
        ]
        for series, agent in enumerate(document["agents"])
    ]
    return Table(title, note, _level_columns(document, "Agent"), rows)


def _differences(
    document: Document, pairs: list[Document], title: str, note: str, measure: Callable[[Document], Figure]
) -> Table | None:
    if not pairs:
        return None
    figures = _with_strips([(measure(pair), series_of(document, pair["first"])) for pair in pairs])
    found: dict[Label, dict[str, Figure]] = {}
    for pair, figure in zip(pairs, figures, strict=True):
        label = Label(_pair_name(pair), series=series_of(document, pair["first"]))
        found.setdefault(label, {})[pair["level"]] = figure
    rows: list[list[Cell]] = [[label, *map(each.get, document["levels"])] for label, each in found.items()]
    return Table(title, note, _level_columns(document, "Pair"), rows)


def _pair_name(pair: Document) -> str:
    return f"{pair['first']} minus {pair['second']}"


def _with_strips(gaps: list[tuple[Figure, int]]) -> list[Figure]:
    """Each difference with a drawing in its series' colour. All are on one scale, around zero."""
    estimates = [Estimate(figure.value, *(figure.interval or ())) for figure, _ in gaps]
    reach = max(abs(end) for estimate in estimates for end in estimate)
    return [
        replace(figure, drawing=charts.interval_strip(estimate, -reach, reach, 0, series))
        for (figure, series), estimate in zip(gaps, estimates, strict=True)
    ]

"""The page of a benchmark."""

import json
from xml.etree.ElementTree import Element

from ink_agents.evaluation.document import Document, read_document, task_phrase, without_games
from ink_agents.report import benchmark_tables as tables
from ink_agents.report import blunders, charts, phrases, replies
from ink_agents.report.exports import to_csv, to_latex
from ink_agents.report.markup import Content, folded, section, table, tag
from ink_agents.report.sheet import downloads, facts, failures, write_sheet
from ink_agents.report.tables import as_html, as_section
from ink_env.render.words import count_of
from ink_env.storage.files import AnyPath


def write_report(document: Document, path: AnyPath) -> None:
    """Write a benchmark's report, as one HTML file that needs no others.

    ```
    write_report(ink_agents.evaluate(["heuristic", "greedy"]), "report.html")
    ```

    - `document` is what `evaluate` returns or `ink eval --json` prints, from this or any earlier release.
    - `path` is the file to write. One that exists is replaced in a single step.

    Raises `InkError` if `document` is not a results document, or if the file cannot be written.
    """
    from ink_agents.report import drawings  # Matplotlib is slow to import, and only pages need it.

    document = read_document(document)
    names, pairs = ", ".join(agent["name"] for agent in document["agents"]), document["paired"]
    summary = f"Solo games against Sumi on {phrases.deals_phrase(document['deals'])}"
    summary += f", with the {document['components']['name']} tiles{task_phrase(document)}."
    rates = tables.win_rates(document)
    sections = (
        failures(document, "This benchmark is incomplete", "Some results are missing or cover fewer games."),
        as_section(rates, drawings.rates(rates, len(document["levels"]))),
        as_section(tables.rates_by_set(document)),
        as_section(replies.replies(document)),
        replies.own_words(document),
        as_section(tables.comparisons(document)),
        as_section(tables.interquartile_means(document)),
        as_section(tables.rate_differences(document, pairs)),
        as_section(tables.adjusted_rates(document)),
        as_section(tables.adjusted_differences(document, pairs)),
        (
            (
                as_section(blunders.by_kind(rows, series, phrases.judge(document["judge"], rows))),
                drawings.mistakes_by_turn(rows),
            )
            for rows, series in blunders.of_benchmark(document)
        ),
        as_section(tables.bottles_left(document)),
        as_section(tables.bottles_differences(document, pairs)),
        as_section(tables.time_per_game(document)),
        _breakdown(document, "card", "bonus card"),
        _breakdown(document, "palette", "palette card"),
        drawings.learning_curves(document),
        _worst_losses(document),
        _provenance(document),
    )
    files = (
        ("JSON", "results.json", json.dumps(without_games(document))),
        ("CSV", "results.csv", to_csv(document)),
        ("LaTeX", "results.tex", to_latex(document)),
    )
    title = f"INK benchmark: {names}{task_phrase(document)}"
    write_sheet(path, title, "Benchmark report", summary, downloads(files), sections)


def _breakdown(document: Document, key: str, name: str) -> Element:
    note = f"Among the deals with that {name} on the table. The tick is the agent's rate over all deals."
    levels = enumerate(tables.breakdowns(document, key))
    folds = (folded(each.title, as_html(each), is_open=index == 0) for index, each in levels)
    return section(f"Win rate by {name}", note, folds)


def _worst_losses(document: Document) -> Element:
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
        if items:
            return tag("ul", items, class_="losses")
        games = sum(result["games"] for result in document["results"] if result["agent"] == name)
        return tag("p", f"No losses in {count_of(games, 'game')}." if games else "It finished no game.")

    names = enumerate(agent["name"] for agent in document["agents"])
    return section(
        "Worst losses",
        "Each command plays the game again and shows it. Add --gif FILE at the end for an animation.",
        (folded((charts.swatch(series), name), losses(name)) for series, name in names),
    )


def _provenance(document: Document) -> Element:
    agents = (
        [agent["name"], agent["fingerprint"] or "–", agent["trained_on"] or "–"]
        for agent in document["agents"]
    )
    return section(
        "To reproduce",
        "Game i is dealt from the first seed plus i, for every agent and at every level.",
        tag("pre", document["command"]) if document["command"] else None,
        facts(document, deals=phrases.deals_phrase(document["deals"])),
        table(["Agent", "Fingerprint", "Trained on components"], agents),
    )

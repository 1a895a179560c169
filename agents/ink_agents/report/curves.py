"""The learning curves of the agents that are training runs."""

from xml.etree.ElementTree import Element

from ink_agents.evaluation.document import Document
from ink_agents.report import charts
from ink_agents.report.markup import Content, section, tag
from ink_env import LEVELS

_SETTINGS = dict(enumerate([*LEVELS, "table"]))
_FIGURES = (
    ("win_rate", "Win rate", charts.percent),
    ("bottles_left", "Bottles left", charts.compact),
)


def learning_curves(document: Document) -> Element | None:
    runs = [agent for agent in document["agents"] if agent["learning_curve"] is not None]
    if not runs:
        return None
    return section(
        "Learning curves",
        "Measured during training on the validation deals, which chose the checkpoint. "
        "They are not the benchmark's deals.",
        ((tag("h3", run["name"]), _curves(run["learning_curve"])) for run in runs),
    )


def _curves(rows: list[Document]) -> Content:
    figures = []
    shown: dict[int, str] = {}
    for key, title, name_tick in _FIGURES:
        series = {
            index: points
            for index, setting in _SETTINGS.items()
            if (points := _points(rows, f"validation/{setting}/{key}"))
        }
        if series:
            figures.append(charts.line_chart(title, series, name_tick))
            shown |= {index: _SETTINGS[index].capitalize() for index in series}
    if not figures:
        return tag("p", "This run has logged no validation yet.")
    return charts.legend(shown), tag("div", figures, class_="pair")


def _points(rows: list[Document], key: str) -> list[tuple[float, float]]:
    """A log is a user's file, so what is not a plausible number is left out."""
    pairs = ([row.get("steps", ""), row.get(key, "")] for row in rows)
    return [(x, y) for x, y in pairs if all(isinstance(n, int | float) and 0 <= n < 1e18 for n in (x, y))]

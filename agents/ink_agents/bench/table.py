"""A run of `ink bench` as a Markdown table, which also reads well in a terminal."""

from collections.abc import Collection, Sequence

from ink_agents.bench.suite import Document

_HEADER = ("measure", "figure", "against", "figure", "ratio", "target", "met")
_RIGHT_ALIGNED = (1, 3, 4)


def to_markdown(document: Document) -> str:
    figures = document["figures"]
    rows = [_HEADER, *(_row(target, figures) for target in document["targets"])]
    notes = [
        f"{each['label']} ({each['status']}): {each['reason']}."
        for each in figures.values()
        if "reason" in each
    ]
    if shares := figures.get("ppo", {}).get("time_shares"):
        split = ", ".join(f"{part} {share:.0%}" for part, share in shares.items())
        notes.append(f"The time of {figures['ppo']['label']}: {split}.")
    return "\n".join([markdown_table(rows, _RIGHT_ALIGNED), "", *notes, *machine_notes(document)])


def markdown_table(rows: Sequence[tuple[str, ...]], right_aligned: Collection[int]) -> str:
    """The first row is the header."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * (width - 1) + (":" if at in right_aligned else "-") for at, width in enumerate(widths)]
    return "\n".join(_line(row, widths, right_aligned) for row in (rows[0], tuple(rule), *rows[1:]))


def machine_notes(document: Document) -> list[str]:
    machine = document["machine"]
    pinning = "" if machine["pinned"] else ", where processes cannot be pinned to cores"
    return [
        f"{machine['processor']}, {machine['cores']}-core, {machine['system']}{pinning}.",
        ", ".join(" ".join(pair) for pair in document["versions"].items()) + ".",
    ]


def number(value: float) -> str:
    """Three significant digits, and no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def _line(cells: tuple[str, ...], widths: list[int], right_aligned: Collection[int]) -> str:
    padded = (
        cell.rjust(width) if at in right_aligned else cell.ljust(width)
        for at, (cell, width) in enumerate(zip(cells, widths, strict=True))
    )
    return f"| {' | '.join(padded)} |"


def _row(target: Document, figures: Document) -> tuple[str, ...]:
    is_ratio, key = target["against"] is not None, target["key"]
    bound = ""
    for sign, limit in (("≥", target["at_least"]), ("≤", target["at_most"])):
        if limit is not None:
            bound = f"{sign} {limit:,}{'×' if is_ratio else ''}"
    return (
        *figure_cells(figures[target["subject"]], key),
        *(figure_cells(figures[target["against"]], key) if is_ratio else ("", "")),
        f"{number(target['value'])}×" if is_ratio and target["value"] is not None else "",
        bound,
        {True: "yes", False: "NO", None: ""}[target["met"]],
    )


def figure_cells(figure: Document, key: str = "value") -> tuple[str, str]:
    threads = f"; threads: {figure['threads']}" if "threads" in figure else ""
    label = figure["label"] + (f" ({figure['batch']:,}{threads})" if "batch" in figure else "")
    if figure["status"] != "ok":
        return label, figure["status"]
    if key == "megabytes":
        return f"{label}, peak memory", f"{number(figure[key])} MB"
    shown = f"{figure[key]:,}" if figure["unit"] == "bytes" else number(figure[key])
    return label, f"{shown} {figure['unit']}"

"""The page of an analysis: one game move by move, or the mistakes of many."""

import io
from xml.etree.ElementTree import Element

from PIL import Image

from ink_agents.evaluation.document import Document
from ink_agents.migrations.analyses import current_analysis
from ink_agents.report import blunders, charts, phrases
from ink_agents.report.markup import Content, folded, section, table, tag
from ink_agents.report.sheet import data_url, write_sheet
from ink_agents.report.tables import as_section
from ink_env import Game
from ink_env.render import to_image
from ink_env.render.lines import draw_lines
from ink_env.storage.files import AnyPath


def write_analysis(document: Document, path: AnyPath) -> None:
    """Write the report of an analysis, as one HTML file that needs no others.

    - `document` is what `ink_agents.analyse` returns or `ink analyse --json` prints. The page goes through
      a single game move by move, and adds up the mistakes of several.
    - `path` is the file to write. One that exists is replaced in a single step.

    Raises `InkError` if the file cannot be written.
    """
    from ink_agents.report import drawings  # Matplotlib is slow to import, and only pages need it.

    document = current_analysis(document)
    rows, game = document["agents"], phrases.only_game(document)
    by_kind = as_section(blunders.by_kind(rows, range(len(rows))))
    parts: list[Content]
    if game:
        summary = f"{phrases.game(game)}."
        parts = [_chances(game), _blunders(document), by_kind, _every_move(game)]
    else:
        summary = f"{sum(row['games'] for row in rows):,} solo games."
        parts = [by_kind, drawings.mistakes_by_turn(rows), _blunders(document)]
    title = f"INK analysis: {'; '.join(map(phrases.player, rows))}"
    write_sheet(
        path, title, "Mistakes and luck", f"{summary} {phrases.judge(document['judge'], rows)}", None, parts
    )


def _chances(game: Document) -> Element:
    points = (
        tag("li", tag("b", _minus(change)), tag("span", _place(move), tag("small", text)))
        for move, change, text in phrases.turning_points(game)
    )
    if not game["calibrated"]:
        return section("Mistakes", phrases.balance(game), tag("ul", points, class_="points"))
    return section(
        "Chance of winning",
        phrases.balance(game),
        charts.legend(
            {charts.MISTAKE: "mistake", charts.GOOD_LUCK: "good luck", charts.BAD_LUCK: "bad luck"}
        ),
        charts.chance_chart([phrases.judged(move) for move in game["moves"]], game["final_chance"]),
        tag("ul", points, class_="points"),
    )


def _every_move(game: Document) -> Element:
    def cells(move: Document) -> list[Content]:
        name = f"{move['number']}. {move['move']}", tag("small", f"turn {move['turn']}", class_="flush")
        luck = "" if move["luck"] is None else _minus(f"{100 * move['luck']:+.1f}")
        chance = phrases.percent(move["chance"], 1)
        if move["best"] == move["move"]:
            return [name, chance, "", "", luck, ""]
        lost = phrases.points(move["loss"]), f"{move['turns_lost']:.2f}"
        return [name, chance, *lost, luck, "; ".join(move["line"])]

    rows = map(cells, game["moves"])
    columns = ["Move", "Chance", "Points lost", "Turns lost", "Luck", "Better"]
    note = "The chance is that before the move. Luck is what the move's reveal then added, in points."
    return section("Every move", note, folded(f"{len(game['moves'])} moves", table(columns, rows)))


def _blunders(document: Document) -> Element:
    note = (
        "Each shows the table before the move, and then both lines up to the next reveal. Changes are framed."
    )
    worst = document["blunders"]
    return section("Worst blunders", note if worst else "No move was a mistake.", map(_blunder, worst))


def _blunder(move: Document) -> Content:
    game = Game.from_record(move["record"])
    played, better = draw_lines(game, [move["played"], move["line"]])
    who = "" if move["agent"] is None else f", {move['agent']}"
    cost, titles = f"{move['turns_lost']:.2f} turns lost", ("Played", "Better")
    if move["loss"] is not None:
        cost = f"{phrases.points(move['loss'])} points and {cost}"
        after, before = map(phrases.percent, (move["chance"] - move["loss"], move["chance"]))
        titles = f"Played: {after}", f"Better: {before}"
    return tag(
        "article",
        tag("h3", f"Game {move['game']}{who}. {_place(move)}"),
        tag("p", f"{phrases.kind(move['kind'])}: {cost}.", class_="note"),
        tag(
            "div",
            _figure(to_image(game), "Before the move", ""),
            _figure(played, titles[0], "; ".join(move["played"])),
            _figure(better, titles[1], "; ".join(move["line"])),
            class_="blunder",
        ),
    )


def _figure(image: Image.Image, title: str, moves: str) -> Element:
    stream = io.BytesIO()
    image.save(stream, "WEBP", quality=85)
    source = data_url(stream.getvalue(), "image/webp")
    picture = tag("img", src=source, alt=f"{title}. {moves}", width=image.width, height=image.height)
    return tag("figure", tag("figcaption", title), picture, tag("small", moves))


def _place(move: Document) -> str:
    return f"Turn {move['turn']}, move {move['number']}"


def _minus(number: str) -> str:
    return number.replace("-", "−")

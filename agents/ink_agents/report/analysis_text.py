"""An analysis as text for a terminal."""

from collections.abc import Iterator

from ink_agents.evaluation.document import Document
from ink_agents.report import blunders, phrases
from ink_agents.report.tables import aligned, as_text, printable

BAR = 30  # characters for a certain win
BLUNDERS_LISTED = 5


def analysis_text(document: Document) -> str:
    game = phrases.only_game(document)
    lines = list(_one_game(game) if game else _many_games(document))
    lines += ["", printable(phrases.judge(document["judge"], document["agents"]))]
    if not document["complete"]:
        lines.append("Not every game was analysed.")
    return "\n".join(lines)


def _one_game(game: Document) -> Iterator[str]:
    yield printable(phrases.game(game))
    yield phrases.balance(game)
    if not game["moves"]:
        return
    if game["calibrated"]:
        yield from _by_turn(game)
    points = list(phrases.turning_points(game))
    yield from ["", "Turning points" if points else "No move was a clear mistake."]
    for move, change, text in points:
        yield f"  turn {move['turn']:>2}, move {move['number']:>2}  {change:>12}  {text}"


def _by_turn(game: Document) -> Iterator[str]:
    rows, bars = [["turn", "lost", "luck", "chance"]], ["at the start of the turn"]
    for turn in dict.fromkeys(move["turn"] for move in game["moves"]):
        moves = [move for move in game["moves"] if move["turn"] == turn]
        lost, luck = (sum(move[key] or 0 for move in moves) for key in ("loss", "luck"))
        rows.append(
            [str(turn), f"{100 * lost:.1f}", f"{100 * luck:+.1f}", phrases.percent(moves[0]["chance"])]
        )
        bars.append("#" * round(BAR * moves[0]["chance"]))
    yield ""
    yield from (f"{row}  {bar}".rstrip() for row, bar in zip(aligned(rows), bars, strict=True))


def _many_games(document: Document) -> Iterator[str]:
    for row in document["agents"]:
        yield printable(f"{phrases.player(row)}: {phrases.tally(row)}")
        yield phrases.cost(row)
        yield from ["", as_text(blunders.by_kind([row], [0])), "", as_text(blunders.by_turn(row)), ""]
    yield "Worst blunders (--game K shows a game move by move)" if document["blunders"] else "No mistakes."
    for move in document["blunders"][:BLUNDERS_LISTED]:
        place = f"game {move['game']}, turn {move['turn']}, move {move['number']}"
        yield f"  {place}: {phrases.price(move)}, {phrases.mistake(move)}"

"""The sentences that the terminal and the pages share."""

from collections.abc import Iterator, Sequence

from ink_agents.analysis.results import TURNING_POINT, MoveAnalysis
from ink_agents.evaluation.document import Document, task_phrase
from ink_env import load_components
from ink_env.render.words import count_of, effect_title

MOST_TURNING_POINTS = 12


def deals_phrase(deals: Document) -> str:
    first, games = deals["first_seed"], deals["games"]
    named = f"{deals['name']}: " if deals["name"] else ""
    return f"seed {first}" if games == 1 else f"{games:,} deals ({named}seeds {first} to {first + games - 1})"


def interval_coverage(has_several: bool, has_single: bool) -> str:
    """What some intervals allow for, given whether any trained method has several runs, and any just one."""
    if not has_several:
        seeds = " With one run a method, they say nothing of the spread between training seeds."
        return "The intervals cover only the luck of the deals." + seeds * has_single
    exception = ", except that the spread of a method with one run is unknown" * has_single
    return f"The intervals cover the luck of the deals and the spread between training seeds{exception}."


def only_game(document: Document) -> Document | None:
    """The game of an analysis that covers just one."""
    return document["games"][0] if sum(row["games"] for row in document["agents"]) == 1 else None


def judge(judge: Document, rows: Sequence[Document]) -> str:
    if any(row["loss"] is None for row in rows):
        return (
            f"Judged by {judge['name']}. Where its chances have not been checked, none is given, "
            "and moves are judged by the turns lost. `ink calibrate` checks other networks and sets."
        )
    if judge["calibrated"]:
        return f"Judged by {judge['name']}. Chances assume that its search plays on, at the default effort."
    return (  # only in a document of format 1
        f"Judged by {judge['name']}. Its network is not calibrated, so the chances are likely to be too low."
    )


def points(fraction: float | None, form: str = ".1f") -> str:
    """A loss or a luck in percentage points, or a dash where chances are not given."""
    return "–" if fraction is None else format(100 * fraction, form)


def percent(chance: float | None, decimals: int = 0) -> str:
    """An estimate is never rounded to a certainty."""
    if chance is None:
        return "–"
    least, form = 0.01 / 10**decimals, f".{decimals}%"
    if 0 < chance < least:
        return f"<{least:{form}}"
    return f">{1 - least:{form}}" if 1 - least < chance < 1 else format(chance, form)


def player(row: Document) -> str:
    level = row["level"].capitalize() if row["level"] else count_of(row["turns"], "turn")
    task = task_phrase(row) if "task" in row else ""
    if "task" in row and (sets := row["task"]["components"]) != [_standard(row["task"]["bottles"])]:
        task += f", with the components {' '.join(sets)}"
    elif "task" in row and not task and row["task"]["bottles"] != load_components().bottles:
        task = f", with {count_of(row['task']['bottles'], 'bottle')}"
    return (f"{row['agent']}, {level}" if row["agent"] else level) + task


def _standard(bottles: int) -> str:
    standard = load_components()
    return standard.with_bottles(min(bottles, standard.bottles)).fingerprint


def game(game: Document) -> str:
    seed = "" if game["seed"] is None else f", seed {game['seed']}"
    left = "" if game["result"] == "won" else f", with {count_of(game['bottles_left'], 'bottle')} left"
    return f"Game {game['game']} ({player(game)}{seed}): {game['result']}{left}"


def balance(game: Document) -> str:
    if not game["calibrated"]:
        return f"The moves lost {game['turns_lost']:.1f} turns."
    start = game["moves"][0]["chance"] if game["moves"] else game["final_chance"]
    return (
        f"The chance of winning began at {percent(start)}. "
        f"The moves lost {100 * game['loss']:.0f} points and "
        f"{game['turns_lost']:.1f} turns, and luck was worth {round(100 * game['luck']):+} points."
    )


def tally(row: Document) -> str:
    unfinished = f", {row['unfinished']:,} unfinished" if row["unfinished"] else ""
    return f"{count_of(row['games'], 'game')}, {row['won']:,} won{unfinished}"


def cost(row: Document) -> str:
    lost, turns = f"{points(row['loss'])} points", f"{row['turns_lost']:.2f} turns"
    if row["loss_interval"]:
        lost += " ({} to {})".format(*map(points, row["loss_interval"]))
    if row["turns_lost_interval"]:
        turns += " ({:.2f} to {:.2f})".format(*row["turns_lost_interval"])
    return f"The moves lose {turns if row['loss'] is None else f'{lost} and {turns}'} a game."


def kind(name: str) -> str:
    return effect_title(name)


def price(move: Document) -> str:
    """In the unit that says more: a game that is all but decided has few points to lose."""
    if (move["loss"] or 0) >= TURNING_POINT:
        return f"-{100 * move['loss']:.0f} points"
    return f"-{move['turns_lost']:.1f} turns"


def mistake(move: Document) -> str:
    return f"played {move['move']}; better was {'; '.join(move['line'])}"


def judged(move: Document) -> MoveAnalysis:
    return MoveAnalysis(**move)


def turning_points(game: Document) -> Iterator[tuple[Document, str, str]]:
    """The largest mistakes and swings of luck, in the order of play: each move, its change, and its story."""
    mistakes = [
        (judged(move).severity, move, price(move), mistake(move))
        for move in game["moves"]
        if move["is_mistake"]
    ]
    swings = [
        (abs(move["luck"]), move, f"{100 * move['luck']:+.0f} points", _swing(move))
        for move in game["moves"]
        if judged(move).is_swing
    ]
    # Half the room is kept for mistakes, which are what a player can learn from.
    mistakes.sort(key=lambda point: -point[0])
    half = MOST_TURNING_POINTS // 2
    others = sorted(mistakes[half:] + swings, key=lambda point: -point[0])
    kept = (mistakes[:half] + others)[:MOST_TURNING_POINTS]
    for _, move, change, text in sorted(kept, key=lambda point: (point[1]["number"], point in swings)):
        yield move, change, text


def _swing(move: Document) -> str:
    drawn = {"cross": "the token", "draw": "the tile drawn"}.get(move["move"], "the refill and Sumi's move")
    return f"{'good' if move['luck'] > 0 else 'bad'} luck with {drawn}"

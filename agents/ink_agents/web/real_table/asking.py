"""What the page shows of a real table: the position as far as it is known, the question, and the log."""

from dataclasses import asdict, replace
from typing import Any

from ink_agents.web.position import describe_position
from ink_agents.web.real_table.following import Following, Question
from ink_agents.web.real_table.tiles import find, offers
from ink_env.notation.tiles import parse_tile
from ink_env.render import words
from ink_env.render.view import Sumi, View, tile_of, view_of

Json = dict[str, Any]


def describe_table(following: Following) -> Json:
    described, view = describe_position(following.ahead), _known(following)
    unseen, name = words.count_of(len(following.piles.bag), "tile"), following.ahead.components.name
    described |= {
        "view": asdict(view),
        "heading": words.heading(view),
        "log": _log(following, described["log"]),
        "assumption": f"The advice assumes that the bag holds the {unseen} of the set “{name}” not yet seen.",
    }
    if not following.due:
        return described
    last = described["last"] and described["last"] | {"note": None}
    blank: Json = {"status": "", "choices": [], "placing": None, "offered": None}
    return described | blank | {"last": last, "question": _question(following)}


def _known(following: Following) -> View:
    """The view, without any draw that has not been entered."""
    view = view_of(following.ahead)
    if not following.due and not following.ahead.over:
        return view
    wheel, cleared = list(view.wheel), [question.quill for question in following.due if question.quill]
    if following.ahead.over:
        cleared = following.emptied
    elif Question("sumi") in following.due:
        unmoved = replace(view, sumi=Sumi(0, "", "", None))
        earlier = view_of(following.before) if following.before else unmoved
        view, wheel = replace(earlier, seats=view.seats, effect=None), list(earlier.wheel)
        answers = {
            question.quill: tile_of(bytes(parse_tile(following.entries[index].partition(" ")[2])))
            for index, question in following.answered.items()
            if question.quill and index > max(following.places, default=-1)
        }
        wheel = [
            answers.get(quill) if quill in following.emptied else tile for quill, tile in enumerate(wheel, 1)
        ]
        cleared = []
    return replace(
        view,
        phase="asking" if following.due else view.phase,
        hand=None,
        token=None,
        wheel=tuple(None if quill in cleared else tile for quill, tile in enumerate(wheel, 1)),
        bag_count=len(following.piles.bag),
    )


def _question(following: Following) -> Json:
    question, piles = following.due[0], following.piles
    if question.kind == "tile":
        own = following.ahead.components.tiles
        is_other_box = not all(find(tile, own) for tile in piles.tiles_seen)
        return asdict(question) | {"tiles": offers(piles.bag), "other_box": is_other_box}
    pile = piles.next_pile(question.kind)
    colours = [
        {"entry": f"{question.kind} {colour}", "colour": colour}
        for colour in dict.fromkeys(piles.unseen[pile])
    ]
    return asdict(question) | {"pile": pile, "colours": colours}


def _log(following: Following, told: list[Json]) -> list[Json]:
    """Puts the answers between the lines `told`. Each entry gets the `index` by which it is corrected."""
    if following.due:
        moves = [place for place, line in enumerate(told) if "move" in line]
        told = [*told[: moves[-1]], told[moves[-1]] | {"note": None}] if moves else []
    log: list[Json] = []
    places = iter(following.places)

    def add_answers(index: int, turn: int) -> None:
        while question := following.answered.get(index):
            text = _answer(question, following.entries[index].partition(" ")[2])
            log.append({"turn": turn, "player": 0, "text": text, "index": index, "answer": True})
            index += 1

    add_answers(0, 1)
    for line in told:
        log.append(line | {"index": next(places)} if "move" in line else line)
        if "move" in line:
            add_answers(log[-1]["index"] + 1, line["turn"])
    return log


def _answer(question: Question, what: str) -> str:
    if question.kind == "tile":
        return f"Quill {question.quill} got {what}" if question.quill else f"You drew {what}"
    colour = words.COLOUR_NAMES[what.strip().upper()]
    return f"Sumi turned up {colour}" if question.kind == "sumi" else f"The token was {colour}"

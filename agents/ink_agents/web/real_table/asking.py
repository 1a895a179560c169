"""What the page shows of a real table: the position as far as it is known, and the question."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from ink_agents.web.position import describe_position
from ink_agents.web.real_table.following import Following, Question
from ink_agents.web.real_table.log import log_of, origins_of
from ink_agents.web.real_table.sumi import stands_for
from ink_agents.web.real_table.tiles import offers, without
from ink_env.positions.pieces import read_tile
from ink_env.render import words
from ink_env.render.view import Sumi, View, tile_of, view_of

Json = dict[str, Any]


def describe_table(following: Following, owned: Sequence[str] = ()) -> Json:
    """What `describe_position` gives, for a real table. `owned` tiles are offered beside the set's own."""
    described, view = describe_position(following.ahead), _known(following)
    in_bag, name = words.count_of(following.piles.bag_count, "tile"), following.ahead.components.name
    described |= {
        "view": asdict(view),
        "heading": words.heading(view),
        "log": log_of(following, described["log"]),
        "origins": origins_of(following),
        "assumption": f"The advice assumes that the bag holds {in_bag} of the set “{name}” not yet seen.",
    }
    if not following.due:
        return described
    last = described["last"] and described["last"] | {"note": None}
    blank: Json = {"status": "", "choices": [], "placing": None, "offered": None}
    return described | blank | {"last": last, "question": _question(following, view, owned)}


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
        earlier = view_of(following.before[-1]) if following.before else unmoved
        view = replace(earlier, seats=view.seats, effect=None)
        wheel = [tile_of(read_tile(tile)) if tile else None for tile in following.found.wheel]
    return replace(
        view,
        phase="asking" if following.due else view.phase,
        hand=None,
        token=None,
        wheel=tuple(None if quill in cleared else tile for quill, tile in enumerate(wheel, 1)),
        bag_count=following.piles.bag_count,
    )


def _question(following: Following, view: View, owned: Sequence[str]) -> Json:
    question, piles = following.due[0], following.piles
    if question.kind == "tile":
        others = without(owned, [*following.ahead.components.tiles, *piles.tiles_seen])
        return asdict(question) | {"tiles": offers([*piles.bag, *others]), "other_box": piles.is_other_box()}
    pile = piles.next_pile(question.kind)
    colours: list[Json] = [
        {"entry": f"{question.kind} {colour}", "colour": colour}
        for colour in dict.fromkeys(piles.unseen[pile])
    ]
    for each in colours if question.kind == "sumi" else ():
        stands = stands_for(each["colour"], following.ahead.turn, list(view.wheel), following.found.inkwell)
        each["stands"] = [stand._asdict() | {"entry": stand.entry(each["colour"])} for stand in stands]
    return asdict(question) | {"pile": pile, "colours": colours}

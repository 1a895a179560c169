"""The log of a real table, and the entry that each tile in sight came from. Both serve to correct it."""

from dataclasses import asdict
from typing import Any

from ink_agents.web.position import narrate
from ink_agents.web.real_table.following import Following, Question
from ink_env import Game
from ink_env.notation.tiles import parse_tile
from ink_env.render.view import tile_of, view_of
from ink_env.render.words import COLOUR_NAMES

Json = dict[str, Any]


def log_of(following: Following, told: list[Json] | None = None) -> list[Json]:
    """The lines of the log. Each entry has the `index` by which it is corrected.

    `told` is the engine's own log of the last part of the game, if the caller has it already.
    """
    told = narrate(following.ahead)[1] if told is None else told
    # Each earlier part ends with what the rules would have had Sumi do.
    told = [line for part in following.earlier for line in narrate(part)[1][:-1]] + told
    if following.due:
        moves = [place for place, line in enumerate(told) if "move" in line]
        told = [*told[: moves[-1]], told[moves[-1]] | {"note": None}] if moves else []
    log: list[Json] = []
    places = iter(following.places)

    def add_answers(index: int, turn: int) -> None:
        while question := following.answered.get(index):
            answer = _answer(question, following.entries[index])
            log.append({"turn": turn, "player": 0, "index": index, "cursor": index + 1} | answer)
            index += 1

    add_answers(0, 1)
    for line in told:
        if "move" in line:
            index = next(places)
            log.append(line | {"index": index, "cursor": index + 1})
            add_answers(index + 1, line["turn"])
        else:
            log.append(line | {"cursor": log[-1]["cursor"] if log else 0} | _her_card(log))
    return log


def _her_card(log: list[Json]) -> Json:
    """The entry of Sumi's latest card, by which her bottle is moved. A set-up's first turn has none."""
    cards = [line for line in log if "colour" in line]
    return {"sumi": {"index": cards[-1]["index"], "colour": cards[-1]["colour"]}} if cards else {}


def _answer(question: Question, entry: str) -> Json:
    what = entry.partition(" ")[2]
    if question.kind == "tile":
        text = f"Quill {question.quill} got a tile" if question.quill else "You drew a tile"
        return {"text": text, "tile": asdict(tile_of(bytes(parse_tile(what))))}
    colour = what.split()[0].upper()
    if question.kind == "sumi":
        return {"text": f"Sumi turned up {COLOUR_NAMES[colour]}", "colour": colour}
    return {"text": f"The token was {COLOUR_NAMES[colour]}"}


def origins_of(following: Following) -> dict[str, int]:
    """The index of the entry of each tile in sight, by its place. Those of the set-up are left out."""
    seat = view_of(Game.from_record(following.start)).seats[0]
    reserved: list[int | None] = [None] * len(seat.reserved)
    lying: dict[str, int | None] = {}
    for index, entry in enumerate(following.entries):
        verb, operand, *_ = *entry.split(), ""
        if question := following.answered.get(index):
            if question.kind == "tile":
                lying[f"quill {question.quill}" if question.quill else "hand"] = index
        elif verb == "reserve":
            reserved.append(lying.pop(f"quill {operand}", None))
        elif verb == "play":
            lying["hand"] = reserved.pop(int(operand) - 1)
        elif verb in ("take", "pick"):
            lying["hand"] = lying.pop(f"{'quill' if verb == 'take' else 'tile'} {operand}", None)
        elif verb == "place":
            lying[f"tile {operand}"] = lying.pop("hand", None)
    lying |= {f"reserved {number}": origin for number, origin in enumerate(reserved, 1)}
    return {place: origin for place, origin in lying.items() if origin is not None}

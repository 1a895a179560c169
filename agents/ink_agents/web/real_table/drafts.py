"""The set-up of a real table as the page edits it. The engine's checks of a position say what is wrong."""

from collections import Counter
from itertools import combinations
from typing import Annotated, Any

from pydantic import PlainValidator

from ink_agents.web.real_table.complaints import at_the_table
from ink_agents.web.real_table.following import Following
from ink_agents.web.real_table.tiles import find, offers, topped_up, trimmed, typed_set, without
from ink_env import Components, Game, InkError, load_components
from ink_env.kernels import SITE_OFFSETS
from ink_env.limits import MAX_CARD_NUMBER
from ink_env.pieces import CARDS, COLOURS, MAX_BAG, MAX_RESERVED, MAX_SOLO_TURNS, MAX_TILES, QUILLS
from ink_env.positions import FORMAT
from ink_env.positions.defaults import tiles_out_of_sight
from ink_env.positions.pieces import face_of, read_square, read_tile, squares_of, write_square, write_tile
from ink_env.records import Deal, Record
from ink_env.render.words import COLOUR_NAMES, count_of, effect_title
from ink_env.storage.schemas import Table, between, short_text, sized, validated

Json = dict[str, Any]

_Text = Annotated[str, PlainValidator(short_text)]
_SUPPLIES = ("squares", "number_tokens", "spot_tokens")
_OF_THE_SEAT = ("palette", "palette_bottles", "wild_bottles", "inkwell", "reserved")
UNKNOWN = "?"  # in place of the X token's colour


class Draft(Table):
    """A new game needs only the fields as far as `painting`, which holds its starting tile."""

    under_way: bool
    components: Any  # a typed set, or None for the one that is served
    level: _Text
    palette: _Text
    cards: Annotated[list[_Text], sized(CARDS, CARDS)]
    # A place, the tile as it looks, and its face before anything covered it, if that is known.
    painting: Annotated[list[tuple[_Text, _Text, _Text | None]], sized(0, MAX_TILES)]
    turn: Annotated[int, between(1, MAX_SOLO_TURNS)]
    palette_bottles: Any
    wild_bottles: Any
    inkwell: Any
    sumi_inkwell: Annotated[int, between(1, QUILLS)]
    wheel: Annotated[list[_Text | None], sized(QUILLS, QUILLS)]
    reserved: Annotated[list[_Text], sized(0, MAX_RESERVED)]
    discarded: Annotated[list[_Text], sized(0, MAX_BAG)]
    sumi_cards: _Text  # a colour letter for each, in the order they came
    tokens: _Text  # the X token first, which may be UNKNOWN
    # A position tells which X tokens have gone, and not which of them was which card, or the player's token.
    unordered: _Text = ""
    squares: Any
    number_tokens: Any
    spot_tokens: Any


class Sketch:
    """A draft, checked as far as an unfinished one can be."""

    def __init__(self, given: object, served: Components) -> None:
        self.draft = draft = validated(Draft, given, "the set-up")
        typed = draft.components
        self.box = served if typed is None else topped_up(typed_set(typed, served), served)
        faces = [face for *_, face in draft.painting]
        seen = list(filter(None, [*faces, *draft.reserved, *draft.discarded, *draft.wheel]))
        try:
            self.bag = _out_of_sight(self.box.tiles, seen)
        except InkError as error:
            raise InkError(at_the_table(str(error), [])) from None
        # The starting tile never was in the bag. A draft that was made from a game gives it no face.
        self.bag_count = max(len(self.box.tiles) - len(seen) + (bool(faces) and all(faces)), 0)
        x_seen = draft.unordered + draft.sumi_cards + draft.tokens[:1].replace(UNKNOWN, "")
        self.x_unseen = _without(self.box.x_tokens, x_seen, "X")
        self.xx_unseen = _without(self.box.xx_tokens, draft.tokens[1:], "XX")

    def offered(self) -> Json:
        """What may be added next."""
        corners = [read_square(place) for place, *_ in self.draft.painting]
        taken = {square for corner in corners for square in squares_of(corner)}
        around = {
            (row + down, column + right) for row, column in corners for down, right in SITE_OFFSETS.tolist()
        }
        sites = sorted(site for site in around if taken.isdisjoint(squares_of(site))) or [(0, 0)]
        return {
            "sites": list(map(write_square, sites)),
            "tiles": offers(self.bag),
            "starting_tiles": offers(self.box.starting_tiles),
            "sumi_cards": list(dict.fromkeys(self.x_unseen)),
            "tokens": list(dict.fromkeys(self.xx_unseen if self.draft.tokens else self.x_unseen)),
            "effects": list(dict.fromkeys(effect for _, effect in _solo_cards(self.box))),
            "palettes": self.box.palettes,
            "name": self.box.name,
            "bag_count": self.bag_count,
        }

    def record(self) -> Json:
        """The record to follow from. Raises `InkError`, in the words of the table, if it cannot be right."""
        draft = self.draft
        if not draft.painting:
            raise InkError(
                f"enter {'the tiles of your painting' if draft.under_way else 'your starting tile'}"
            )
        if not draft.under_way and {"*", "x"} & set(draft.painting[0][1]):
            raise InkError("nothing lies on the starting tile of a new game; tap it, and enter it again")
        box, cards = _numbered(self.box, draft.cards)
        try:
            if draft.under_way:
                return Game.from_position(self._position(box, cards), 0).record()
            start = (draft.painting[0][1],)
            deal = Deal(start, (draft.palette,), cards, box.tiles, box.x_tokens, box.xx_tokens)
            return Game.from_record(Record(1, draft.level, deal, (), box).to_dict()).record()
        except InkError as error:
            raise InkError(at_the_table(str(error), [place for place, *_ in draft.painting])) from None

    def _position(self, box: Components, cards: tuple[int, ...]) -> Json:
        draft = self.draft
        if None in draft.wheel and self.bag_count:
            raise InkError(f"enter the tile at quill {draft.wheel.index(None) + 1}")
        shown = len(draft.unordered + draft.sumi_cards) - draft.tokens.count(UNKNOWN)
        if shown != draft.turn:
            raise InkError(
                f"by turn {draft.turn} Sumi has turned up {count_of(draft.turn, 'card')}, not {shown}"
            )
        if not draft.sumi_cards:
            raise InkError("enter the card that Sumi turned up last")
        colour, cells = draft.sumi_cards[-1], (draft.wheel[draft.sumi_inkwell - 1] or "").split()
        marked = [corner for corner, cell in enumerate(cells) if cell[0] == colour and cell.endswith("*")]
        seat = {field: getattr(draft, field) for field in _OF_THE_SEAT}
        return {field: getattr(draft, field) for field in ("level", "turn", "wheel", *_SUPPLIES)} | {
            "format": FORMAT,
            "cards": cards,
            "sumi": {"inkwell": draft.sumi_inkwell, "colour": colour, "marked": max(marked, default=None)},
            "seats": [seat | {"painting": [f"{place}: {tile}" for place, tile, _ in draft.painting]}],
            "tokens_drawn": len(draft.tokens),
            "x_unseen": self.x_unseen,
            "xx_unseen": self.xx_unseen,
            "bag": trimmed(self.bag, self.bag_count),
            "components": box.to_dict(),
        }


def blank_draft(box: Components) -> Json:
    """A set-up with no tiles. It is made from a dealt game only to have a value in each field."""
    empty: Json = {"painting": [], "wheel": [None] * QUILLS, "sumi_cards": "", "discarded": []}
    return _draft_of(Game(0, components=box), box, []) | empty | {"under_way": False, "sumi_inkwell": 1}


def draft_at_start(start: Json, served: Components) -> Json:
    """A set-up that gives the record `start`, for a game whose own was not kept. It invents nothing."""
    game = Game.from_record(start | {"moves": []})
    position, box = game.position(), game.components
    draft = _draft_of(game, served, _out_of_sight(box.tiles, position["bag"]))
    if "deal" in start:
        painting = [[place, tile, tile] for place, tile, _ in draft["painting"]]
        kept = {field: draft[field] for field in ("components", "level", "palette", "cards")}
        return blank_draft(served) | kept | {"painting": painting}
    x_seen = Counter(box.x_tokens) - Counter(position["x_unseen"] + draft["sumi_cards"])
    xx_seen = Counter(box.xx_tokens) - Counter(position["xx_unseen"])
    tokens = UNKNOWN * bool(position["tokens_drawn"]) + "".join(xx_seen.elements())
    return draft | {"unordered": "".join(x_seen.elements()), "tokens": tokens}


def draft_now(following: Following, setup: Json | None, served: Components) -> Json:
    """The table as it stands, after the entries of `following` were made on the draft `setup`.

    Raises `InkError` unless it is the start of the player's turn.
    """
    begun = validated(Draft, setup or draft_at_start(following.start, served), "the set-up")
    answers = [following.entries[index].split(maxsplit=1) for index in following.answered]
    drawn = [what for kind, what in answers if kind in ("tile", "copy")]
    history = {
        "sumi_cards": "".join(what[0].upper() for kind, what in answers if kind == "sumi"),
        "tokens": "".join(what[0].upper() for kind, what in answers if kind == "token"),
    }
    if begun.under_way:
        faces = [face for *_, face in begun.painting]
        # Where every tile has a face, the first stands for the starting tile, which never was in the bag.
        drawn += filter(None, [*faces[all(faces) :], *begun.wheel, *begun.reserved, *begun.discarded])
        history = {field: getattr(begun, field) + letters for field, letters in history.items()}
        history["unordered"] = begun.unordered
    return _draft_of(following.game(), served, drawn) | history


def _draft_of(game: Game, served: Components, drawn: list[str]) -> Json:
    """`drawn` holds the tiles that have left the bag. Of the cards and tokens it gives only her latest."""
    position, box = game.position(), game.components
    if game.players > 1 or position["phase"] != "getting" or not game.level:
        raise InkError("only a solo game with a level can be set up, and only at the start of a turn")
    [seat] = position["seats"]
    painting: list[list[str | None]] = []
    bare = [tile.replace("*", "") for tile in drawn]
    gone = without(bare, filter(None, seat["reserved"] + position["wheel"]))
    for place, tile in (laid.split(": ") for laid in seat["painting"]):
        if own := None if "x" in tile or not painting else find(tile, gone):
            gone.remove(own)
        painting.append([place, tile, own and tile.replace("*", "")])
    return (
        {field: position[field] for field in ("level", "turn", "wheel", *_SUPPLIES)}
        | {field: seat[field] for field in _OF_THE_SEAT}
        | {
            "under_way": True,
            "components": None if box.fingerprint == served.fingerprint else box.to_dict(),
            "cards": [card.split()[-1] for card in position["cards"]],
            "painting": painting,
            "sumi_inkwell": position["sumi"]["inkwell"],
            "discarded": gone,
            "sumi_cards": position["sumi"]["colour"],
            "tokens": "",
            "unordered": "",
        }
    )


def _out_of_sight(tiles: tuple[str, ...], seen: list[Any]) -> list[str]:
    left = tiles_out_of_sight(tiles, [read_tile(tile) for tile in seen if tile])
    return [write_tile(face_of(codes)) for codes in left]


def _without(letters: str, seen: str, pile: str) -> str:
    for colour in Counter(seen) - Counter(letters):
        name = COLOUR_NAMES.get(colour, colour)
        raise InkError(f"the box has only {count_of(letters.count(colour), f'{name} {pile} token')}")
    return "".join(sorted((Counter(letters) - Counter(seen)).elements(), key=COLOURS.index))


def _solo_cards(box: Components) -> list[tuple[int, str]]:
    return sorted((number, box.effect_of(number)) for pile in box.cards_for(1) for number in pile)


def _numbered(box: Components, effects: list[str]) -> tuple[Components, tuple[int, ...]]:
    """Ascending cards with these effects. If a box numbers them otherwise, the set gets four more."""
    cards = _solo_cards(box)
    own = Counter(effect for _, effect in cards)
    for effect in Counter(effects) - own:
        raise InkError(f"the box has only {count_of(own[effect], 'card')} “{effect_title(effect)}”")
    blue, red = (
        [pair for pair in combinations(pile, CARDS // 2) if list(map(box.effect_of, pair)) == wanted][:1]
        for pile, wanted in zip(box.cards_for(1), (effects[:2], effects[2:]), strict=True)
    )
    if blue and red and blue[0][-1] < red[0][0]:
        return box, (*blue[0], *red[0])
    table, used = box.to_dict(), dict(box.blue_cards + box.red_cards)
    numbers = [number for number in range(101, MAX_CARD_NUMBER) if number not in used][:CARDS]
    for slot, (number, effect) in enumerate(zip(numbers, effects, strict=True)):
        table["blue_cards" if slot < CARDS // 2 else "red_cards"][str(number)] = effect
    return load_components(table), tuple(numbers)

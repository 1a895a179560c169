"""What has not been turned up yet, and the hidden order that gives what has."""

import json
from dataclasses import replace
from typing import Any

from ink_agents.web.real_table.tiles import find, trimmed
from ink_env import InkError
from ink_env.components.schema import colour_letters
from ink_env.notation.tiles import canonical_tile
from ink_env.pieces import COLOURS, MAX_BAG, X_TOKENS, XX_TOKENS
from ink_env.records import Record, Start
from ink_env.render.words import COLOUR_NAMES

# The question that each kind of entry answers. A `copy` is a tile that the box has more often than the set.
ANSWERS = {"tile": "tile", "copy": "tile", "sumi": "sumi", "token": "token"}


class Piles:
    """The bag, Sumi's deck and the token queue of a solo record, whatever their order in it.

    `bag` holds the tiles that can still come. A tile from outside the set removes none of them, so it may
    hold more than `bag_count`, which is the number of tiles in the real bag.
    """

    def __init__(self, record: Record) -> None:
        self._record, deal = record, record.deal
        self._position = json.loads(deal.position) if isinstance(deal, Start) else None
        seen = self._position or {"turn": 0, "tokens_drawn": 0, "wheel": []}
        self.bag, self.bag_count = sorted(deal.bag), len(deal.bag)
        self.tiles_seen: list[str] = [tile for tile in seen["wheel"] if tile]
        self.unseen = {
            "X": sorted(seen.get("x_unseen", deal.x_tokens), key=COLOURS.index),
            "XX": sorted(seen.get("xx_unseen", deal.xx_tokens), key=COLOURS.index),
        }
        self._drawn: list[str] = []
        self._order = {"X": [COLOURS[0]] * X_TOKENS, "XX": [COLOURS[0]] * XX_TOKENS}
        queue = [("X", 0), *(("XX", place) for place in range(XX_TOKENS))]
        # The places in a record's order that are still to be drawn from.
        self._places = {
            "token": queue[seen["tokens_drawn"] :],
            "sumi": [("X", place) for place in range(seen["turn"] + 1, X_TOKENS)],
        }

    def next_pile(self, kind: str) -> str:
        """Whether the next `token`, or card of `sumi`, is an X or an XX token."""
        if not self._places[kind]:
            raise InkError("every token has been turned up already")
        return self._places[kind][0][0]

    def turn_up(self, kind: str, what: str) -> None:
        """Take `what` from its pile. Raises `InkError` if an entry of this `kind` cannot reveal it."""
        if ANSWERS[kind] == "tile":
            return self._draw(canonical_tile(what), is_copy=kind == "copy")
        colour, pile = colour_letters(what.strip().partition(" ")[0], 1), self.next_pile(kind)
        if colour not in self.unseen[pile]:
            raise InkError(f"every {COLOUR_NAMES[colour]} {pile} token has been turned up already")
        self.unseen[pile].remove(colour)
        self._order[pile][self._places[kind].pop(0)[1]] = colour

    def _draw(self, tile: str, is_copy: bool) -> None:
        if own := find(tile, self.bag):
            self.bag.remove(own)
        elif find(tile, self._record.components.tiles) and not is_copy:
            raise InkError(
                "this tile has come already, and the set has no more of it. If it was entered wrongly "
                "before, correct it there. If your box does have another, choose it again"
            )
        self.bag_count = max(self.bag_count - 1, 0)
        self._drawn.append(tile)
        self.tiles_seen.append(tile)

    def assumed_bag(self) -> list[str]:
        """The tiles that the advice takes to be in the bag. They are as many as the real bag holds."""
        return trimmed(self.bag, self.bag_count)

    def is_other_box(self) -> bool:
        """Whether a tile has come that the game's set does not have."""
        return not all(find(tile, self._record.components.tiles) for tile in self.tiles_seen)

    def ordered(self) -> dict[str, Any]:
        """A record without moves in which what was turned up comes first."""
        order = {pile: list(letters) for pile, letters in self._order.items()}
        rest = {pile: iter(letters) for pile, letters in self.unseen.items()}
        for pile, place in (*self._places["token"], *self._places["sumi"]):
            order[pile][place] = next(rest[pile])
        bag = (*self._drawn, *self.assumed_bag())[:MAX_BAG]
        deal = replace(
            self._record.deal, bag=bag, x_tokens="".join(order["X"]), xx_tokens="".join(order["XX"])
        )
        if isinstance(deal, Start) and self._position:
            deal = replace(deal, position=json.dumps(self._position | {"bag": bag}))
        return replace(self._record, deal=deal, moves=(), extras={}).to_dict()

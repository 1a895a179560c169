"""Filling in what a person at a real table would not know, or would not bother to type."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ink_env.components import NUMBERS
from ink_env.core.cells import ORIENTATIONS
from ink_env.levels import LEVELS
from ink_env.pieces import BRIDGED, COLOUR_BITS, COLOURS, COVERED, MAX_ROUNDS, TOKEN, X_TOKENS, XX_TOKENS
from ink_env.positions.pieces import Square, mark_of, read_tile

_ORDERS = ORIENTATIONS.tolist()
_TOKEN_WITHIN = ((), (0, 1), (2, 3), (0, 2), (1, 3), (0, 1, 2, 3))  # the cells that whole tokens can cover


def fill_in(position: Any) -> None:
    """Give each field of a `PositionTable` that was left out a value. Nothing here can fail.

    `tokens_drawn` gets the least of its `possible_draws`, so that the other fields can be checked.
    """
    box = position.components
    _default(position, "mover", position.player)
    _default(position, "squares", dict(zip(COLOURS, box.squares, strict=True)))
    _default(position, "number_tokens", dict(zip(NUMBERS, box.number_tokens, strict=True)))
    _default(position, "spot_tokens", box.spot_tokens)
    for seat in position.seats:
        _default(seat, "pinned", surely_pinned(seat))
    _default(position, "tokens_drawn", min(possible_draws(position), default=tokens_in_sight(position)))
    crosses, colour = position.token or (0, "")
    sumi_colour = (position.sumi and position.sumi.colour) or ""
    x_count, xx_count = unseen_counts(position, position.tokens_drawn)
    _default(position, "x_unseen", _left_of(box.x_tokens, x_count, sumi_colour + colour * (crosses == 1)))
    _default(position, "xx_unseen", _left_of(box.xx_tokens, xx_count, colour * (crosses == 2)))
    if position.sumi:
        _default(position.sumi, "colour", next(iter(Counter(box.x_tokens) - Counter(position.x_unseen)), "P"))
    if position.bag is None:
        seen = [position.hand, *position.wheel]
        for seat in position.seats:
            seen += [*seat.reserved, *(codes for _, codes in seat.painting)]
        position.bag = tiles_out_of_sight(box.tiles, filter(None, seen))


def last_turn_of(position: Any) -> int:
    return LEVELS[position.level] if position.level else position.turns or MAX_ROUNDS


def queued_x_tokens(position: Any) -> int:
    return 1 if len(position.seats) == 1 else 3 * len(position.seats)


def unseen_counts(position: Any, drawn: int) -> tuple[int, int]:
    """How many X tokens, and how many XX tokens, are unseen once so many of the queue have been `drawn`."""
    x_drawn = min(drawn, queued_x_tokens(position))
    sumi_drawn = position.turn if len(position.seats) == 1 else 0
    return X_TOKENS - x_drawn - sumi_drawn, XX_TOKENS - (drawn - x_drawn)


def possible_draws(position: Any) -> list[int]:
    """The values of `tokens_drawn` that fit the rest of a position that is not yet filled in.

    A token that fits nowhere is discarded, so more may have been drawn than are in sight.
    """
    if position.tokens_drawn is not None:
        return [position.tokens_drawn]
    players, x_queued = len(position.seats), queued_x_tokens(position)
    mover = position.player if position.mover is None else position.mover
    turns_begun = players * (position.turn - 1) + mover + (position.phase != "getting")
    most = max(turns_begun - players, 0)  # A player crosses at most once a turn, and never in the first.
    effect_of_card = dict(position.components.blue_cards + position.components.red_cards)
    effects = [effect or effect_of_card.get(number) for number, effect in position.cards]
    if turns_begun and "smudge_opponents" in effects:
        most = x_queued + XX_TOKENS

    def fits(drawn: int) -> bool:
        piles = zip((position.x_unseen, position.xx_unseen), unseen_counts(position, drawn), strict=True)
        is_in_order = position.token is None or (position.token[0] == 1) == (drawn <= x_queued)
        return is_in_order and all(pile is None or len(pile) == count for pile, count in piles)

    return list(filter(fits, range(tokens_in_sight(position), min(most, x_queued + XX_TOKENS) + 1)))


def tokens_in_sight(position: Any) -> int:
    codes = [*(position.hand or b""), *(code for seat in position.seats for code in seat.cells.values())]
    return sum(mark_of(code) == TOKEN for code in codes) // 2 + (position.token is not None)


def holds_whole_tokens(codes: bytes) -> bool:
    return tuple(corner for corner, code in enumerate(codes) if mark_of(code) == TOKEN) in _TOKEN_WITHIN


def surely_pinned(seat: Any) -> tuple[Square, ...]:
    return tuple(corner for corner, codes in seat.painting if not holds_whole_tokens(codes))


def _default(table: Any, field: str, value: object) -> None:
    if getattr(table, field) is None:
        setattr(table, field, value)


def _left_of(tokens: str, count: int, seen: str) -> str:
    """`count` of the tokens that were not `seen`, with the colours as even as they can be."""
    left = Counter(tokens) - Counter(seen)
    while left.total() > max(count, 0):
        left[left.most_common(1)[0][0]] -= 1
    return "".join(left.elements())


def tiles_out_of_sight(tiles: Iterable[str], seen: Iterable[bytes]) -> tuple[bytes, ...]:
    """The box's tiles, less one for each in sight. One that a token hides in part is matched by the rest."""
    bag = list(map(read_tile, tiles))
    for codes in sorted(seen, key=lambda codes: TOKEN in map(mark_of, codes)):
        known = [COLOUR_BITS | BRIDGED if mark_of(code) == TOKEN else ~COVERED for code in codes]
        turned = [[(codes[corner], known[corner]) for corner in order] for order in _ORDERS]
        for tile in bag:
            if any(
                all(not (own ^ code) & bits for own, (code, bits) in zip(tile, way, strict=True))
                for way in turned
            ):
                bag.remove(tile)
                break
    return tuple(bag)

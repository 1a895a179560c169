"""One game, with moves as text."""

import dataclasses
import json
import os
import secrets
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_env import batch_kernels as kernels
from ink_env import deals
from ink_env._compile.structs import Array, copied
from ink_env._compile.threads import Serialised, serialised
from ink_env.checks.messages import show
from ink_env.checks.numbers import as_integer
from ink_env.components import Components, load_components
from ink_env.core.actions import ACTION_COUNT, MAX_LEGAL
from ink_env.core.observe import observation_size
from ink_env.core.state import OVER, SEAT, TABLE
from ink_env.errors import IllegalMove, InkError
from ink_env.notation.batched import legal_texts, move_texts
from ink_env.notation.moves import Notation
from ink_env.notation.refusals import action_number, refusal
from ink_env.positions.writing import write_position
from ink_env.records import Deal, Record, Start, parse_record
from ink_env.seeds import check_seed

# A seed, a deal or a first position. A game that was taken from a batch has none.
Origin = int | Deal | Start | deals.Redrawn | None
_FIRST_ROW = np.zeros(1, np.int64)


class Game(Serialised):
    """One game of INK, with its history. Moves are texts such as "take 2", or the numbers of actions.

    - `seed` decides the deal. It is a whole number from 0, and by default one is drawn at random.
    - `level` is the difficulty of a solo game, by its Spanish or English name. The default is Principiante.
    - `players` is 1 (the default) for the solo game against Sumi, or 2 to 4 for a table.
    - `components` is the set of tiles, cards and tokens: a file, a built-in set's name or a `Components`.
      The default is the standard set.
    - `turns` gives a solo game from 1 to 14 turns, in place of a level.
    - `bottles` replaces each player's bottles, as `Components.with_bottles` takes them.

    Raises `InkError` if an argument is out of range, or if a level or turns are given for a table.

    ```python
    game = ink_env.Game(seed=7, level="maestro")
    while not game.over:
        game.play(game.legal_moves()[0])
    ```
    """

    def __init__(
        self,
        seed: int | None = None,
        level: str | None = None,
        players: int = 1,
        components: str | os.PathLike[str] | Components | None = None,
        *,
        turns: int | None = None,
        bottles: int | tuple[int, int] | None = None,
    ) -> None:
        last_turns = np.array([deals.last_turn_of(level, players, turns)], np.int8)
        seed = secrets.randbits(48) if seed is None else check_seed(seed)
        components = load_components(components).with_bottles(bottles)
        players = int(players)
        tables, seats = deals.new_state(1, players)
        boxes = deals.box_for(components, players)
        kernels.deal_rows(tables, seats, last_turns, np.array([seed]), _FIRST_ROW, boxes)
        self._adopt(tables, seats, components, seed, [])

    def _adopt(
        self, tables: Array, seats: Array, components: Components, origin: Origin, actions: list[int]
    ) -> None:
        """Kernels get the two arrays, which Numba takes far more quickly than their one row."""
        self.lock = threading.RLock()
        self._tables, self._all_seats = tables, seats
        self._table, self._seats = tables[0], seats[0]
        self._components, self._origin, self._actions = components, origin, actions
        # What `redrawn` has worked out of an origin: that origin, its deal without an order, and its bag.
        self._split: tuple[Origin, Deal | Start, tuple[str, ...]] | None = None

    @classmethod
    def _of_state(
        cls, tables: Array, seats: Array, components: Components, origin: Origin, actions: list[int]
    ) -> "Game":
        game = cls.__new__(cls)
        game._adopt(tables, seats, components, origin, actions)
        return game

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Game":
        """Replay a `record`, such as the method `record` gives, and return the game after its last move.

        Raises `InkError` if the record is malformed, and `IllegalMove` at its first illegal move.
        """
        parsed = parse_record(record)
        last_turn = deals.last_turn_of(parsed.level, parsed.players, parsed.turns)
        state = deals.state_of_deal(parsed.deal, last_turn, parsed.components)
        game = cls._of_state(*state, parsed.components, parsed.deal, [])
        for number, move in enumerate(parsed.moves, 1):
            try:
                game.play(move)
            except IllegalMove as error:
                raise IllegalMove(f"move {number} (turn {game.turn}): {error}") from None
        return game

    @classmethod
    def from_position(cls, position: Mapping[str, Any], seed: int | None = None) -> "Game":
        """Make the game that a `position` shows, such as the method `position` gives.

        The order of the unseen tiles and tokens is drawn from `seed`, or by default at random.
        Raises `InkError` if the position is malformed or could not arise in a game.
        """
        from ink_env.positions.reading import read_position

        seed = secrets.randbits(48) if seed is None else check_seed(seed)
        tables, seats, components = read_position(position)
        kernels.redraw_rows(tables, seats, np.array([seed]))
        whole = write_position(tables[0], seats[0], components)
        start = Start(json.dumps(whole), *deals.hidden_order(tables[0]))
        return cls._of_state(tables, seats, components, start, [])

    @property
    def players(self) -> int:
        """The number of players: 1 in a solo game."""
        return len(self._seats)

    @property
    def level(self) -> str | None:
        """The Spanish name of the level. None at a table, and with a number of turns that no level has."""
        return deals.level_of(self._table)

    @property
    def last_turn(self) -> int:
        """The number of turns in a solo game, and the limit on rounds at a table."""
        return int(self._table["last_turn"])

    @property
    def kind(self) -> str:
        """The level, or else the number of turns or of players, in words."""
        return self.level or (f"{self.last_turn} turns" if self.players == 1 else f"{self.players} players")

    @property
    def components(self) -> Components:
        """The set of tiles, cards and tokens that the game was dealt from."""
        return self._components

    @property
    def seed(self) -> int | None:
        """The seed of the deal; None for a game from a record, a position, a batch or `redrawn`."""
        return self._origin if isinstance(self._origin, int) else None

    @property
    def history(self) -> list[int]:
        """The actions that have been played, in order. A position from a batch has none."""
        return self._actions.copy()

    @property
    def player(self) -> int:
        """The player who decides now, counted from 0."""
        return self._tables["player"].item()

    @property
    def turn(self) -> int:
        """The turn of a solo game, or the round at a table, counted from 1."""
        return int(self._table["turn"])

    @property
    def bottles_left(self) -> list[int]:
        """For each player, the bottles in both reserves."""
        return [palette + wild for palette, wild in self._seats["bottles"].tolist()]

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._tables["phase"].item() == OVER

    @property
    def winners(self) -> list[int]:
        """The players who have won. The list is empty until the game ends, and when Sumi wins."""
        return [player for player in range(self.players) if self._table["winners"] >> player & 1]

    def legal_moves(self) -> list[str]:
        """Return the texts of the legal moves, in the order of `legal_actions`."""
        with self.lock:
            return legal_texts(self._tables, self._all_seats)

    def legal_actions(self) -> NDArray[np.int64]:
        """Shape (legal actions,): their numbers, ascending. There are none once the game is over."""
        with self.lock:
            legal = np.empty(MAX_LEGAL, np.int16)
            return legal[: kernels.list_row(self._tables, self._all_seats, 0, legal)].astype(np.int64)

    def play(self, move: str) -> None:
        """Make the move whose text is `move`. An illegal one raises `IllegalMove` and changes nothing."""
        with self.lock:
            self.play_action(self.action_of(move))

    def play_action(self, action: int) -> None:
        """Make the move whose number in `InkSolo-v0` is `action`. An illegal one raises `IllegalMove`."""
        action = action_number(action)
        with self.lock:
            if not 0 <= action < ACTION_COUNT or not kernels.play_row(
                self._tables, self._all_seats, 0, action
            ):
                raise refusal(self._table, self._seats, action)
            self._actions.append(action)

    def action_of(self, move: str) -> int:
        """Return the action that the text `move` stands for in this position, whether or not it is legal.

        Raises `IllegalMove` if the text is no move, or names a place that the painting does not have.
        """
        return self._notation().read(move)

    def move_of(self, action: int) -> str:
        """Return the text of `action` in this position, whether or not it is legal.

        Raises `IllegalMove` if there is no such action, or it names a tile that the painting does not have.
        """
        return self._notation().write(action_number(action))

    @serialised
    def observe(self, player: int | None = None) -> NDArray[np.uint8]:
        """Return what `player` can see, as `InkSolo-v0` gives it, in shape (bytes,).

        `player` counts from 0, and is by default the one who decides. Raises `InkError` for any other number.
        """
        if player is not None and as_integer(player) not in range(self.players):
            raise InkError(f"there is no player {show(player)} in a game for {self.players}")
        observers = np.array([self.player if player is None else int(player)])
        observations = np.empty((1, observation_size(self.players)), np.uint8)
        kernels.observe_rows(self._tables, self._all_seats, observers, observations)
        return observations[0]

    @serialised
    def action_mask(self) -> NDArray[np.bool_]:
        """Shape (actions,): whether each action is legal. A finished game has only `pass`."""
        masks = np.empty((1, ACTION_COUNT), np.bool_)
        kernels.mask_rows(self._tables, self._all_seats, masks)
        return masks[0]

    def copy(self) -> "Game":
        """Return an independent game with the same history and the same hidden order."""
        with self.lock:
            tables, seats = copied(self._tables), copied(self._all_seats)
            return self._of_state(tables, seats, self._components, self._origin, self._actions.copy())

    def redrawn(self, seed: int) -> "Game":
        """Return a copy in which the unseen tiles and tokens have a new order, drawn from `seed`.

        Nothing in the copy, its record included, tells the old order or the game's seed. A search should
        look ahead only in such copies. Raises `InkError` unless `seed` is a whole number from 0.
        """
        game = self.copy()
        kernels.redraw_rows(game._tables, game._all_seats, np.array([check_seed(seed)]))
        if self._origin is not None:
            if self._split is None or self._split[0] is not self._origin:
                dealt = self._deal()
                setting = dataclasses.replace(dealt, bag=(), x_tokens="", xx_tokens="")
                self._split = self._origin, setting, dealt.bag
            _, setting, bag = self._split
            drawn = bag[: len(bag) - game._tables["bag_count"].item()]
            game._origin = deals.Redrawn(setting, drawn, game._tables.tobytes())
        return game

    @serialised
    def position(self) -> dict[str, Any]:
        """Return all that the players can see, as plain data for JSON and for `from_position`."""
        return write_position(self._table, self._seats, self._components)

    @serialised
    def record(self) -> dict[str, Any]:
        """Return the deal, or the first position, and the moves so far, as plain data for `from_record`.

        A record tells the hidden order. Raises `InkError` for a game from a batch, which has no history.
        """
        turns = self.last_turn if self.players == 1 and self.level is None else None
        dealt, replay, moves = self._deal(), self._start(), []
        for action in self._actions:
            moves += move_texts(replay._tables, replay._all_seats, _FIRST_ROW, np.array([action]))
            kernels.play_row(replay._tables, replay._all_seats, 0, action)
        return Record(self.players, self.level, dealt, tuple(moves), self._components, turns=turns).to_dict()

    def _start(self) -> "Game":
        """The same game before its first move."""
        if self.seed is not None:
            turns = self.last_turn if self.players == 1 else None
            return Game(self.seed, None, self.players, self._components, turns=turns)
        state = deals.state_of_deal(self._deal(), self.last_turn, self._components)
        return self._of_state(*state, self._components, self._origin, [])

    def _deal(self) -> Deal | Start:
        if self._origin is None:
            raise InkError(
                "this game is a position taken from a batch, which keeps no history, so it has no record"
            )
        if isinstance(self._origin, int):
            return deals.deal_of_seed(self._origin, self.players, self._components)
        return self._origin.deal() if isinstance(self._origin, deals.Redrawn) else self._origin

    def _notation(self) -> Notation:
        return Notation(self._seats[self.player])

    def __copy__(self) -> "Game":
        return self.copy()

    @serialised
    def __getstate__(self) -> tuple[Any, ...]:
        return (
            self._tables.tobytes(),
            self._all_seats.tobytes(),
            self._components,
            self._origin,
            self._actions,
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        tables, seats, components, origin, actions = state
        arrays = np.frombuffer(tables, TABLE).copy(), np.frombuffer(seats, SEAT).reshape(1, -1).copy()
        self._adopt(*arrays, components, origin, list(actions))

    def __repr__(self) -> str:
        moment = "over" if self.over else f"turn {self.turn}"
        return f"<Game {self.kind}, {moment}, bottles left {self.bottles_left}>"

    def __str__(self) -> str:
        from ink_env.render import to_text

        return to_text(self)

    def _repr_png_(self) -> bytes:
        from ink_env.render import to_png

        return to_png(self)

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

from ink_env import deals
from ink_env._compile.structs import Array
from ink_env._compile.threads import Serialised, serialised
from ink_env.checks.messages import show
from ink_env.checks.numbers import as_integer
from ink_env.components import Components, load_components
from ink_env.core.actions import ACTION_COUNT
from ink_env.core.deal import deal, redraw
from ink_env.core.observe import observation_size, observe, write_mask
from ink_env.core.state import OVER, SEAT, TABLE
from ink_env.core.turn import is_legal, step
from ink_env.errors import IllegalMove, InkError
from ink_env.notation.moves import Notation
from ink_env.notation.refusals import action_number, legal_actions, refusal
from ink_env.positions.writing import write_position
from ink_env.records import Deal, Record, Start, parse_record
from ink_env.seeds import check_seed


class Game(Serialised):
    """A game of INK: solo at `level` (Principiante unless given), or for 2 to 4 `players`.

    Without a seed, one is drawn at random. A solo game can have 1 to 14 `turns` in place of a level, and
    other `bottles`, as `Components.with_bottles` takes them.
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
        last_turn = deals.last_turn_of(level, players, turns)
        seed = secrets.randbits(48) if seed is None else check_seed(seed)
        components = load_components(components).with_bottles(bottles)
        players = int(players)
        tables, seats = deals.new_state(1, players)
        deal(tables[0], seats[0], deals.box_for(components, players)[0], last_turn, seed)
        self._adopt(tables, seats, components, seed, [])

    def _adopt(
        self,
        tables: Array,
        seats: Array,
        components: Components,
        origin: int | Deal | Start | None,
        actions: list[int],
    ) -> None:
        """`origin` is the seed, the deal or the first position; a game taken from a batch has none."""
        self.lock = threading.RLock()
        self._tables, self._all_seats = tables, seats
        self._table, self._seats = tables[0], seats[0]
        self._components, self._origin, self._actions = components, origin, actions

    @classmethod
    def _of_state(
        cls,
        tables: Array,
        seats: Array,
        components: Components,
        origin: int | Deal | Start | None,
        actions: list[int],
    ) -> "Game":
        game = cls.__new__(cls)
        game._adopt(tables, seats, components, origin, actions)
        return game

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Game":
        """Replay a record, checking each move."""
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
        """The game that `position` shows, with a hidden order drawn from `seed`, or else at random."""
        from ink_env.positions.reading import read_position

        seed = secrets.randbits(48) if seed is None else check_seed(seed)
        tables, seats, components = read_position(position)
        redraw(tables[0], seed)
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
        """Who decides now."""
        return int(self._table["player"])

    @property
    def turn(self) -> int:
        """The round, from 1."""
        return int(self._table["turn"])

    @property
    def bottles_left(self) -> list[int]:
        """For each player, the bottles in both reserves."""
        return [palette + wild for palette, wild in self._seats["bottles"].tolist()]

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return bool(self._table["phase"] == OVER)

    @property
    def winners(self) -> list[int]:
        """Empty until the end, and when Sumi wins."""
        return [player for player in range(self.players) if self._table["winners"] >> player & 1]

    @serialised
    def legal_moves(self) -> list[str]:
        """The legal moves, in the order of `legal_actions`."""
        return list(map(self._notation().write, self.legal_actions().tolist()))

    @serialised
    def legal_actions(self) -> NDArray[np.int64]:
        """Shape (legal moves,): the legal actions, ascending. Empty once the game is over."""
        return legal_actions(self._table, self._seats)

    @serialised
    def play(self, move: str) -> None:
        """Make a move. An illegal one raises IllegalMove and changes nothing."""
        self.play_action(self.action_of(move))

    @serialised
    def play_action(self, action: int) -> None:
        """Make a move given as an action of the environments."""
        action = action_number(action)
        if not 0 <= action < ACTION_COUNT or not is_legal(self._table, self._seats, action):
            raise refusal(self._table, self._seats, action)
        step(self._table, self._seats, action)
        self._actions.append(action)

    def action_of(self, move: str) -> int:
        """The action that `move` stands for in this position, legal or not."""
        return self._notation().read(move)

    def move_of(self, action: int) -> str:
        """The text of `action` in this position, legal or not."""
        return self._notation().write(action_number(action))

    @serialised
    def observe(self, player: int | None = None) -> NDArray[np.uint8]:
        """Shape (bytes,): what `player`, by default the one who decides, can see."""
        if player is not None and as_integer(player) not in range(self.players):
            raise InkError(f"there is no player {show(player)} in a game for {self.players}")
        observation = np.empty(observation_size(self.players), np.uint8)
        observe(self._table, self._seats, self.player if player is None else int(player), observation)
        return observation

    @serialised
    def action_mask(self) -> NDArray[np.bool_]:
        """Shape (actions,): which actions are legal. A finished game keeps `pass`."""
        mask = np.empty(ACTION_COUNT, np.bool_)
        write_mask(self._table, self._seats, mask)
        return mask

    @serialised
    def copy(self) -> "Game":
        """An independent game with the same history and the same hidden order."""
        state = self._tables.copy(), self._all_seats.copy()
        return self._of_state(*state, self._components, self._origin, self._actions.copy())

    def redrawn(self, seed: int) -> "Game":
        """A copy with a new hidden order. Nothing in it, its record included, tells the old one."""
        game = self.copy()
        redraw(game._table, check_seed(seed))
        if self._origin is not None:
            old = self._deal()
            unseen, x_tokens, xx_tokens = deals.hidden_order(game._table)
            bag = old.bag[: len(old.bag) - len(unseen)] + unseen
            game._origin = dataclasses.replace(old, bag=bag, x_tokens=x_tokens, xx_tokens=xx_tokens)
        return game

    @serialised
    def position(self) -> dict[str, Any]:
        """All that the players can see, ready for JSON and for `from_position`."""
        return write_position(self._table, self._seats, self._components)

    @serialised
    def record(self) -> dict[str, Any]:
        """The deal, or the first position, and the moves so far, ready for JSON."""
        dealt = self._deal()
        turns = self.last_turn if self.players == 1 and self.level is None else None
        if self.seed is None:
            state = deals.state_of_deal(dealt, self.last_turn, self._components)
            replay = self._of_state(*state, self._components, None, [])
        else:
            replay = Game(self.seed, self.level, self.players, self._components, turns=turns)
        moves = []
        for action in self._actions:
            moves.append(replay._notation().write(action))
            step(replay._table, replay._seats, action)
        return Record(self.players, self.level, dealt, tuple(moves), self._components, turns=turns).to_dict()

    def _deal(self) -> Deal | Start:
        if self._origin is None:
            raise InkError(
                "this game is a position taken from a batch, which keeps no history, so it has no record"
            )
        if isinstance(self._origin, Deal | Start):
            return self._origin
        return deals.deal_of_seed(self._origin, self.players, self._components)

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

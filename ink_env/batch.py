"""Many games, one call a step: the interface for searches and learners."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env import batch_kernels as kernels
from ink_env import deals, streams
from ink_env._compile.structs import Array, taken
from ink_env._compile.threads import Serialised, check_threads, run_sliced, serialised
from ink_env.checks.containers import is_list
from ink_env.checks.numbers import as_array, numbers_below, whole_number, whole_numbers
from ink_env.components import Components, SetChoice, load_components, load_sets
from ink_env.core.actions import ACTION_COUNT
from ink_env.core.observe import highest_bytes, observation_bytes, observation_size
from ink_env.core.state import OVER, PALETTE, SEAT, TABLE, WILD
from ink_env.errors import IllegalMove, InkError
from ink_env.game import Game
from ink_env.limits import MAX_BATCH
from ink_env.migrations.pickles import FORMAT, batch_state
from ink_env.move_features.dense_features import dense_features
from ink_env.notation.refusals import WAITING, refusal
from ink_env.seeds import MAX_SEED, check_seed, derive

Levels = str | Sequence[str] | None
Players = int | NDArray[np.int64] | None


def check_size(size: object, what: str = "the number of games") -> int:
    return whole_number(size, what, 1, MAX_BATCH)


class Batch(Serialised):
    """Many games as arrays, which one call steps together. It is the interface for searches and learners.

    - `size` is the number of games.
    - `seed` decides the deals. Row `i` is the game of `Game(seed=seed + i)`.
    - `level` is the level of the solo games, or a list with one for each row. The default is Principiante.
    - `players` is 1 for the solo game, or 2 to 4 for a table.
    - `components` is a components file or a `Components`. The default is the standard set.
    - `threads` is the number of threads that share each call. More than one pays with thousands of games.
    - `turns` gives each solo game from 1 to 14 turns, in place of a level.
    - `bottles` replaces each player's bottles, as `Components.with_bottles` takes them.

    Actions and observations are those of `InkSolo-v0`. A batch pays no rewards, and a finished game stays
    finished until it is dealt again. Calls from several threads take turns, by holding `lock`.

    Raises `InkError` if an argument is out of range, or if a level or turns are given for a table.

    ```python
    batch = ink_env.Batch(100, seed=0, level="maestro")
    while not batch.over.all():
        batch.step(batch.sample())
    print(batch.bottles_left.mean())
    ```
    """

    tables: Array  # The `kernels.Table` of each game, in shape (N,). It includes the hidden order.
    seats: Array  # The `kernels.Seat` of each player in each game, in shape (N, players).

    def __init__(
        self,
        size: int,
        *,
        seed: int = 0,
        level: Levels = None,
        players: int = 1,
        components: str | os.PathLike[str] | Components | None = None,
        threads: int = 1,
        turns: int | None = None,
        bottles: int | tuple[int, int] | None = None,
    ) -> None:
        size = check_size(size)
        last_turns = (
            _last_turns(level, players, size) if turns is None else deals.check_turns(turns, level, players)
        )
        components = load_components(components).with_bottles(bottles)
        self._adopt(*deals.new_state(size, int(players)), [components], check_threads(threads))
        self.tables["last_turn"] = last_turns
        self.deal(check_seed(seed, size) + np.arange(size))

    def _adopt(self, tables: Array, seats: Array, sets: list[Components], threads: int) -> None:
        self.tables, self.seats, self.threads = tables, seats, threads
        self._sets, self._set_of = sets, np.zeros(len(tables), np.int64)  # each row's place in `_sets`
        self.lock = threading.RLock()
        self._streams = np.arange(len(tables), dtype=np.int64) << 32

    @classmethod
    def _of_state(cls, tables: Array, seats: Array, sets: list[Components], threads: int = 1) -> "Batch":
        batch = cls.__new__(cls)
        batch._adopt(tables, seats, sets, threads)
        return batch

    @classmethod
    def from_games(cls, games: Sequence[Game]) -> "Batch":
        """Return a batch with a copy of each of `games`, which must all have the same number of players."""
        if not isinstance(games, Sequence) or not all(isinstance(game, Game) for game in games):
            raise InkError("from_games takes a list of ink_env.Game")
        if len({game.players for game in games}) != 1:
            raise InkError("a batch needs at least one game, and the same number of players in each")
        tables, seats = deals.new_state(check_size(len(games)), games[0].players)
        batch = cls._of_state(tables, seats, [])
        batch._set_of = batch._places_of(game.components for game in games)
        for row, game in enumerate(games):
            with game.lock:
                kernels.copy_rows(tables[row : row + 1], seats[row : row + 1], game._tables, game._all_seats)
        return batch

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        """Return one batch with copies of the games of all `batches`, in order. It must not be empty."""
        filled = [batch for batch in batches if len(batch)]
        ends = np.cumsum([len(batch) for batch in filled], dtype=np.int64)
        size = check_size(int(ends[-1]) if filled else 0)
        whole = filled[0].copy(np.zeros(size, np.int64))
        for batch, end in zip(filled, ends, strict=True):
            whole.overwrite(np.arange(end - len(batch), end), batch)
        return whole

    @classmethod
    def from_observations(cls, observations: ArrayLike, seed: ArrayLike = 0) -> "Batch":
        """Return the games that some observations of `InkSolo-v0` show.

        `observations` has the shape (N, bytes). The hidden orders are drawn from `seed`, as by `redraw`.
        Actions mean what they did in the observed games, but the places in a move's text count from each
        painting's first tile.

        Raises `InkError` if a row is not the observation of a game, as when it has been scaled.
        """
        observed, players = observation_bytes(observations)
        if observed.ndim != 2:
            raise InkError(f"observations must have shape (n, size), not {observed.shape}")
        batch = cls._of_state(*deals.new_state(check_size(len(observed)), players), [load_components()])
        sound = np.empty(len(batch), np.bool_)
        batch._run(kernels.check_observation_rows, observed, sound)
        sound &= (observed <= highest_bytes(players)).all(axis=1)
        if sound.all():
            batch._run(kernels.restore_rows, observed, batch._keys(seed))
            choices = np.empty(len(batch), np.int64)
            batch._run(kernels.count_legal_rows, choices)
            sound = batch.over | (choices > 0)
        if not sound.all():
            raise InkError(
                f"row {np.argmin(sound)} is not an observation of a game; was it scaled or changed?"
            )
        return batch

    def __len__(self) -> int:
        return len(self.tables)

    @property
    def players(self) -> int:
        """The number of players, which is the same in every game."""
        return int(self.seats.shape[1])

    @property
    def components(self) -> Components:
        """The set that all the games were dealt from. If they differ, ask `components_of`."""
        first, *others = [self._sets[place] for place in np.unique(self._set_of)] or self._sets[:1]
        if any(other.fingerprint != first.fingerprint for other in others):
            raise InkError("these games have different components; ask components_of(row) for one game's")
        return first

    def components_of(self, row: int) -> Components:
        """Return the set of components that the game in `row` was dealt from."""
        return self._sets[self._set_of[self._rows([row])[0]]]

    @property
    def player(self) -> NDArray[np.int64]:
        """Shape (N,): who decides in each game."""
        return self.tables["player"].astype(np.int64)

    @property
    def turn(self) -> NDArray[np.int64]:
        """Shape (N,): the round of each game, from 1."""
        return self.tables["turn"].astype(np.int64)

    @property
    def over(self) -> NDArray[np.bool_]:
        """Shape (N,): whether each game has ended."""
        return self.tables["phase"] == OVER

    @property
    def waiting(self) -> NDArray[np.bool_]:
        """Shape (N,): whether each game is an afterstate that waits for a token, a tile or the next turn."""
        return self.tables["phase"] > OVER

    @property
    def bottles_left(self) -> NDArray[np.int64]:
        """Shape (N, players): the bottles that each player still has to place."""
        bottles = self.seats["bottles"]
        return np.add(bottles[..., PALETTE], bottles[..., WILD], dtype=np.int64)  # `sum` is slow on two

    @property
    def unseen(self) -> NDArray[np.int64]:
        """Shape (N, 3): how many X tokens, XX tokens and tiles are still to be drawn."""
        tables = self.tables
        return np.stack([tables["x_unseen"].sum(1), tables["xx_unseen"].sum(1), tables["bag_count"]], axis=1)

    @property
    def winners(self) -> NDArray[np.bool_]:
        """Shape (N, players): whether each player has won."""
        return self.tables["winners"][:, None] >> np.arange(self.players) & 1 == 1

    @serialised
    def deal(
        self,
        seeds: ArrayLike,
        rows: ArrayLike | None = None,
        level: Levels = None,
        components: SetChoice = None,
    ) -> None:
        """Start new games in place of the present ones.

        - `seeds` has a seed for each game that is dealt.
        - `rows` chooses the games, by their indices or as a mask. By default all are dealt.
        - `level` is one level, or one for each game that is dealt. By default each row keeps its level.
        - `components` is a set, or a list from which each seed draws the set that it draws in an environment.
          By default each row keeps its set.
        """
        chosen = slice(None) if rows is None else self._rows(rows)
        tables, seats = self.tables[chosen], self.seats[chosen]
        checked = numbers_below(seeds, len(tables), MAX_SEED + 1, "seeds")
        turns = tables["last_turn"].copy() if level is None else _last_turns(level, self.players, len(tables))
        if components is not None:
            places = self._places_of(load_sets(components, self.players))
            self._set_of[chosen] = places[[deals.drawn_set(seed, len(places)) for seed in checked.tolist()]]
        used, box_of = np.unique(self._set_of[chosen], return_inverse=True)
        boxes = deals.boxes_for([self._sets[place] for place in used], self.players)
        run_sliced(kernels.deal_rows, self.threads, (tables, seats, turns, checked, box_of), boxes)
        if rows is not None:
            _put_rows(self.tables, chosen, tables)
            _put_rows(self.seats, chosen, seats)
        self._streams[chosen] = derive(checked, streams.BATCH_SAMPLER) >> 1

    @serialised
    def step(self, actions: ArrayLike, *, skip: ArrayLike | None = None) -> None:
        """Play `actions`, of shape (N,), and reveal whatever they lead to.

        A finished game ignores its action, as do the rows in `skip`, which are indices or a mask. Raises
        `IllegalMove` if any other action is illegal, and then no game changes.
        """
        self._run(kernels.step_rows, *self._checked(actions, skip))

    @serialised
    def afterstates(self, actions: ArrayLike) -> "Batch":
        """Return a new batch in which `actions`, of shape (N,), have been played, and nothing is revealed.

        Its rows that are `waiting` can be observed, but have no moves. `reveals.samples` takes them further.
        Raises `IllegalMove` if the action of an unfinished game is illegal.
        """
        after = self.copy()
        after._run(kernels.move_rows, *self._checked(actions, None))
        return after

    def _checked(self, actions: ArrayLike, skip: ArrayLike | None) -> tuple[Array, Array]:
        """The actions, if all are legal, and a mask of the rows that ignore theirs."""
        checked, skipped = whole_numbers(actions, len(self), "actions"), self.over
        if skip is not None:
            skipped[self._rows(skip)] = True
        allowed = self.are_legal(checked) | skipped
        if not allowed.all():
            row = int(np.argmin(allowed))
            raise IllegalMove(f"row {row}: {refusal(self.tables[row], self.seats[row], int(checked[row]))}")
        return checked, skipped

    def are_legal(self, actions: ArrayLike) -> NDArray[np.bool_]:
        """Shape (N,): whether each game may play its one of `actions`. A finished game may play none."""
        legal = np.empty(len(self), np.bool_)
        self._run(kernels.check_rows, whole_numbers(actions, len(self), "actions"), legal)
        return legal

    @serialised
    def legal_actions(self) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
        """Return the legal actions of all the games as `actions, offsets`, in the shapes (L,) and (N + 1,).

        Row `i` may play `actions[offsets[i]:offsets[i + 1]]`, which are in ascending order.
        """
        offsets = np.zeros(len(self) + 1, np.int64)
        self._run(kernels.count_legal_rows, offsets[1:])
        np.cumsum(offsets, out=offsets)
        actions = np.empty(offsets[-1], np.int16)
        run_sliced(kernels.list_legal_rows, self.threads, (self.tables, self.seats, offsets[:-1]), actions)
        return actions, offsets

    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (N, actions): whether each action is legal in each game. A finished game has only `pass`."""
        masks = np.empty((len(self), ACTION_COUNT), np.bool_)
        self._run(kernels.mask_rows, masks)
        return masks

    def sample(self) -> NDArray[np.int64]:
        """Shape (N,): a uniformly random legal action for each game, from the row's own stream."""
        actions = np.empty(len(self), np.int64)
        self._run(kernels.sample_rows, self._streams, actions)
        return actions

    def seed_sampler(self, seeds: ArrayLike) -> None:
        """Begin each row's stream for `sample` and `play_out` again, from `seeds` of shape (N,)."""
        self._streams = numbers_below(seeds, len(self), MAX_SEED + 1, "seeds") >> 1

    def play_out(self) -> NDArray[np.int64]:
        """Finish every game as `step(sample())` would, in one call. Returns their steps, in shape (N,)."""
        steps = np.empty(len(self), np.int64)
        self._run(kernels.play_out_rows, self._streams, steps)
        return steps

    @serialised
    def observe(self, player: Players = None) -> NDArray[np.uint8]:
        """Shape (N, bytes): what `player`, by default whoever decides, can see of each game."""
        observations = np.empty((len(self), observation_size(self.players)), np.uint8)
        self._run(kernels.observe_rows, self.observers(player), observations)
        return observations

    def observers(self, player: Players = None) -> NDArray[np.int64]:
        """Shape (N,): the player from whose seat each game is seen.

        `player` is one number for all the games, or an array with one for each. By default it is whoever
        decides.
        """
        if player is None:
            return self.player
        if getattr(player, "ndim", 0) == 1:
            return numbers_below(player, len(self), self.players, "players")
        return np.full(len(self), whole_number(player, "player", 0, self.players - 1))

    @serialised
    def move_features(self) -> NDArray[np.float32]:
        """Shape (legal actions, features): a row of `FEATURE_NAMES` for each action of `legal_actions`.

        They use nothing hidden. For an action that leads to placing a known tile, each column is the highest
        that any placement reaches.
        """
        return dense_features(self.tables, self.seats, self.legal_actions()[1], self.threads)

    def redraw(self, seed: ArrayLike) -> None:
        """Give each game a new hidden order, so that a search cannot see what will really come.

        `seed` is an array with a seed for each row, or one number, in which case row `i` uses `seed + i`.
        """
        self._run(kernels.redraw_rows, self._keys(seed))

    @serialised
    def copy(self, rows: ArrayLike | None = None) -> "Batch":
        """A new batch of `rows` (indices, which may repeat, or a mask); all by default.

        A whole copy goes on sampling as this batch would. Chosen rows get new streams, so repeats diverge.
        """
        chosen = np.arange(len(self)) if rows is None else self._rows(rows)
        check_size(max(len(chosen), 1))
        state = taken(self.tables, chosen), taken(self.seats, chosen)
        batch = self._of_state(*state, self._sets.copy(), self.threads)
        batch._set_of = self._set_of[chosen]
        samplers = self._streams[chosen]
        batch._streams = samplers if rows is None else derive(samplers, np.arange(len(chosen))) >> 1
        return batch

    def overwrite(self, rows: ArrayLike, source: "Batch", source_rows: ArrayLike | None = None) -> None:
        """Replace the games in `rows` with `source_rows` (all by default) of `source`."""
        if not isinstance(source, Batch):
            raise InkError("rows are overwritten from a Batch; Batch.from_games makes one of games")
        chosen = self._rows(rows)
        # This comes before our own lock, so that two batches cannot wait for each other.
        games = source.copy(source_rows)
        if source.players != self.players:
            raise InkError(f"a game for {source.players} cannot go in a batch for {self.players} players")
        if len(games) != len(chosen):
            raise InkError(f"{len(games)} games cannot overwrite {len(chosen)} rows")
        with self.lock:
            _put_rows(self.tables, chosen, games.tables)
            _put_rows(self.seats, chosen, games.seats)
            self._set_of[chosen] = self._places_of(games._sets)[games._set_of]

    @serialised
    def game(self, row: int) -> Game:
        """Return a copy of the position in `row`, as a `Game`. A batch keeps no history, so it has no record.

        Raises `InkError` if the row is an afterstate that is `waiting`.
        """
        chosen = self._rows([row])
        if self.tables["phase"][chosen[0]] > OVER:
            raise InkError(f"row {row}: {WAITING}")
        state = taken(self.tables, chosen), taken(self.seats, chosen)
        return Game._of_state(*state, self._sets[self._set_of[chosen[0]]], None, [])

    def move_of(self, row: int, action: int) -> str:
        """The text of `action` in the game of `row`."""
        return self.game(row).move_of(action)

    def action_of(self, row: int, move: str) -> int:
        """The action that `move` stands for in the game of `row`."""
        return self.game(row).action_of(move)

    def run(self, kernel: Callable[..., None], sliced: Sequence[Any] = (), *shared: Any) -> None:
        """Call `kernel(tables, seats, *sliced, *shared)` on the batch's threads, with its lock held.

        - `kernel` is a compiled function that loops over the rows that it is given.
        - `sliced` holds arrays with a row for each game. Each thread gets a part of each.
        - `shared` are further arguments, which each thread gets whole.

        Nothing checks the indices that the kernel uses.
        """
        with self.lock:
            run_sliced(kernel, self.threads, (self.tables, self.seats, *sliced), *shared)

    def __copy__(self) -> "Batch":
        return self.copy()

    @serialised
    def __getstate__(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "players": self.players,
            "tables": self.tables.tobytes(),
            "seats": self.seats.tobytes(),
            "components": self._sets,
            "set_of": self._set_of.tobytes(),
            "streams": self._streams.tobytes(),
            "threads": self.threads,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = batch_state(state)

        def array(name: str, dtype: Any) -> Array:
            return np.frombuffer(state[name], dtype).copy()  # which kernels may write

        seats = array("seats", SEAT).reshape(-1, state["players"])
        self._adopt(array("tables", TABLE), seats, list(state["components"]), state["threads"])
        self._set_of, self._streams = array("set_of", np.int64), array("streams", np.int64)

    def _places_of(self, sets: Iterable[Components]) -> NDArray[np.int64]:
        """Where each is in `_sets`, which gains those that are new."""
        known = {(each.name, each.fingerprint): place for place, each in enumerate(self._sets)}
        places = []
        for each in sets:
            places.append(known.setdefault((each.name, each.fingerprint), len(self._sets)))
            self._sets += [each] * (places[-1] == len(self._sets))
        return np.array(places, np.int64)

    def _run(self, kernel: Callable[..., None], *arrays: Array) -> None:
        self.run(kernel, arrays)

    def _rows(self, rows: ArrayLike) -> NDArray[np.int64]:
        array = as_array(rows, "rows")
        if array.dtype == np.bool_ and array.shape == (len(self),):
            return np.flatnonzero(array)
        return numbers_below(array, None, len(self), "rows")

    def _keys(self, seed: Any) -> NDArray[np.int64]:
        if as_array(seed, "seeds").ndim == 0:
            seed = check_seed(seed, len(self)) + np.arange(len(self))
        return numbers_below(seed, len(self), MAX_SEED + 1, "seeds")


def _put_rows(records: Array, rows: Any, source: Array) -> None:
    """`records[rows] = source`, which NumPy would do field by field, several times slower."""
    whole = f"V{records.itemsize}"
    records.view(whole)[rows] = source.view(whole)


def _last_turns(level: Levels, players: int, count: int) -> NDArray[np.int8]:
    if not is_list(level):
        return np.full(count, deals.last_turn_of(level, players), np.int8)  # type: ignore[arg-type]
    if len(level) != count:
        raise InkError(f"{len(level)} levels were given for {count} games")
    return np.array([deals.last_turn_of(name, players) for name in level], np.int8)

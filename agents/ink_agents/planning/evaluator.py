"""A user's function from observations to priors and values, with its answers checked."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.weights import NotFinite
from ink_env import Batch, InkError
from ink_env.checks.messages import show
from ink_env.checks.numbers import whole_number
from ink_env.encodings import GridEncoding, Legal
from ink_env.limits import MAX_BATCH

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]
# Lower logits are raised to this. With minus infinity, no sum of a logit and a value could be ranked.
LOWEST_LOGIT = -1e9


@dataclass(frozen=True)
class Evaluator:
    """A policy and a critic in any library, with what a search must know in order to call them.

    - `function(observations, legal)` returns `logits, values`. The observations are those of N games, as
      NumPy arrays, and `legal` lists L actions, or none when only values are wanted. The logits have the
      shape (L,) or (N, actions), and the values (N,). A value is the reward still to come.
    - `sparse` gives the function the observations of `GridEncoding.observe_sparse`. By default it gets those
      of `observe`.
    - `afterstates` says that the function can value a game that is `waiting` for a reveal. By default it
      cannot, and the search samples each reveal instead.
    - `batch_size` is the most games in one call, which is 256 by default.

    Raises `InkError` if `function` cannot be called, or if `batch_size` is not a positive whole number.
    """

    function: Callable[[dict[str, NDArray[Any]], Legal], Any]
    sparse: bool = False
    afterstates: bool = False
    batch_size: int = 256

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InkError(f"a search needs a function of observations and legal, not {show(self.function)}")
        whole_number(self.batch_size, "batch_size", 1, MAX_BATCH)

    def judge(
        self, encoding: GridEncoding, batch: Batch, rows: Numbers, players: Numbers, legal: Legal
    ) -> tuple[Floats, Floats]:
        """Return logits of shape (L,) for the actions in `legal`, and values of shape (N,).

        The N games are the `rows` of `batch`, as `players` see them through `encoding`.

        Raises `InkError` if the function returns other shapes, NaN, or an infinite value.
        """
        logits, values = np.empty(len(legal.actions)), np.empty(len(rows))
        observe = encoding.observe_sparse if self.sparse else encoding.observe
        for first in range(0, len(rows), self.batch_size):
            some = slice(first, first + self.batch_size)
            offsets = legal.offsets[first : some.stop + 1]
            span = slice(offsets[0], offsets[-1])
            part = Legal(legal.actions[span].copy(), offsets - offsets[0])
            answer = self.function(observe(batch.copy(rows[some]), players[some]), part)
            logits[span], values[some] = _checked(answer, part, encoding.action_count)
        return logits, values


def _checked(answer: Any, legal: Legal, action_count: int) -> tuple[Floats, Floats]:
    games, wanted = len(legal.offsets) - 1, len(legal.actions)
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise InkError(f"the search's function must return logits and values, not {show(answer)}")
    logits, values = _array(answer[0], "logits") if wanted else np.empty(0), _array(answer[1], "values")
    if logits.shape == (games, action_count):
        logits = logits[legal.games, legal.actions]
    if logits.shape != (wanted,):
        raise InkError(
            f"the search's function returned logits of shape {logits.shape}, "
            f"and not ({wanted},) for the legal actions or ({games}, {action_count}) for all"
        )
    if values.shape not in ((games,), (games, 1)):
        raise InkError(f"the search's function returned values of shape {values.shape}, and not ({games},)")
    for name, is_sound in (("logits", (logits < np.inf).all()), ("values", np.isfinite(values).all())):
        if not is_sound:
            raise NotFinite(f"the search's function returned NaN or infinity among its {name}")
    return np.maximum(logits, LOWEST_LOGIT, dtype=np.float64), values.reshape(games)


def _array(given: Any, name: str) -> Floats:
    with contextlib.suppress(ValueError):  # lists of unequal lengths
        array = np.asarray(given.detach().cpu().double() if hasattr(given, "detach") else given)
        if array.dtype.kind in "iuf":
            return array
    raise InkError(f"the search's function must return its {name} as numbers, not {show(given)}")

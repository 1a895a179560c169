"""The encoding of `InkText-v0`: a prompt for each position."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ink_env.batch import Batch, Players
from ink_env.encodings.base import Allocate
from ink_env.encodings.flat import FlatEncoding
from ink_env.errors import InkError
from ink_env.text import prompt_of

MAX_PROMPT = 20_000  # Four full paintings take about half of this.
CHARACTERS = "\n" + "".join(map(chr, range(ord(" "), ord("~") + 1)))


class TextEncoding(FlatEncoding):
    """An observation is a text. The actions are the engine's, into which `read_reply` turns a reply."""

    name = "text"

    def observation_space(self, players: int = 1) -> spaces.Space[Any]:
        return spaces.Text(MAX_PROMPT, charset=CHARACTERS)

    def observe(self, batch: Batch, player: Players = None, allocate: Allocate = np.empty) -> NDArray[Any]:
        if player is not None and not ((np.asarray(player) == batch.player) | batch.over).all():
            raise InkError("only the player who is to decide has a prompt")
        return np.array([prompt_of(batch.game(row)) for row in range(len(batch))], object)

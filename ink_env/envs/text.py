"""`InkText-v0`: the game as prompts and replies."""

from typing import Any

from gymnasium import spaces

from ink_env.checks.numbers import whole_number
from ink_env.encodings.base import NO_MOVE
from ink_env.encodings.text import CHARACTERS
from ink_env.envs.options import LevelChoice
from ink_env.envs.solo import SoloEnv
from ink_env.errors import IllegalMove, InkError
from ink_env.text import MAX_REPLY, TRIES, prompt_of, read_reply, rules_with

__all__ = ["TextEnv"]

MAX_TRIES = 100


class TextEnv(SoloEnv):
    """An observation is a prompt, and an action is a reply that ends by naming one move or several.

    `level` and the other `options` are those of a `Task`, and a seed gives the same deal as in `InkSolo-v0`.
    `tries` is the number of replies that one decision may take, 3 by default. `rules` is the text of the
    rules, to show the player once.

    A reply that cannot be read or is illegal plays nothing and pays 0. The next prompt and `info["refusal"]`
    give the cause. When the tries are used up, the episode ends as it does after an illegal action.
    With `strict=True`, the first such reply raises `IllegalMove` instead.
    """

    def __init__(self, level: LevelChoice = None, *, tries: int = TRIES, **options: Any) -> None:
        super().__init__(level, **{"encoding": "text"} | options)
        self.tries, self._refused = whole_number(tries, "tries", 1, MAX_TRIES), 0
        self.rules = rules_with(self.tries)
        self.action_space = spaces.Text(MAX_REPLY, min_length=0, charset=CHARACTERS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Deal game `seed`, or the next one, or start from `options["game"]`. Returns the prompt and info."""
        self._refused = 0
        prompt, info = super().reset(seed=seed, options=options)
        return prompt, _described(info, [], "")

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Play the moves of the reply `action`. The reward is their sum, and `info["moves"]` lists them.

        Raises `InkError` if `action` is not a text.
        """
        if not isinstance(action, str):
            raise InkError(f"an action of InkText-v0 is a text such as 'take 1', not {type(action).__name__}")
        if not self.episodes.started or self.episodes.state["ended"][0]:
            return self._play([NO_MOVE], "")
        try:
            actions = read_reply(self.game, action)
        except IllegalMove as error:
            if self.strict:
                raise
            self._refused, cause = self._refused + 1, str(error)
            if self._refused >= self.tries:
                return self._play([NO_MOVE], cause)
            info = {
                "illegal": False,
                "is_success": False,
                "bottles_left": self.game.bottles_left[self.game.player],
            }
            info |= {"seat": self.seat} if self.opponents else {}
            return prompt_of(self.game, cause), 0.0, False, False, _described(info, [], cause)
        self._refused = 0
        return self._play(actions, "")

    def sample(self) -> str:  # type: ignore[override]
        """A uniformly random legal move, as a reply."""
        return self.game.move_of(super().sample())

    def _play(self, actions: list[int], refusal: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        self.episodes._warned = True  # The warning is about masks, which a player of text does not use.
        moves, total = [], 0.0
        for action in actions:
            moves += [] if action == NO_MOVE else [self.game.move_of(action)]
            prompt, reward, terminated, truncated, info = super().step(action)
            total += reward
            if terminated or truncated:
                break
        return prompt, total, terminated, truncated, _described(info, moves, refusal)


def _described(info: dict[str, Any], moves: list[str], refusal: str) -> dict[str, Any]:
    info.pop("action_mask", None)
    return info | {"moves": moves, "refusal": refusal}

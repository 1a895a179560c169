"""INK as text, for language models: the rules, a prompt for each position, and the reading of replies.

`RULES` is the text of the rules. With it and one prompt, a reader has all that is needed to choose a move.
`TRIES` is how many replies a player may give for one decision before the game is lost.
`MAX_REPLY` is the length of the longest reply that is read, in characters.
"""

from pathlib import Path

from ink_env.text.prompts import prompt_of
from ink_env.text.replies import MAX_REPLY, UnreadableReply, moves_in, read_reply

__all__ = ["MAX_REPLY", "RULES", "TRIES", "UnreadableReply", "moves_in", "prompt_of", "read_reply"]

RULES = Path(__file__).with_name("rules.txt").read_text(encoding="utf-8")
TRIES = 3


def rules_with(tries: int) -> str:
    """`RULES` for a game in which a decision may take so many `tries`."""
    return RULES.replace(f"After {TRIES} such", f"After {tries} such")

"""A game as text and as a picture. Both show only what a player at the table can see."""

from ink_env.render.text import to_text

__all__ = ["to_text"]

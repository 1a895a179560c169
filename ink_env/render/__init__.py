"""A game as text and as a picture. Both show only what a player at the table can see."""

from ink_env.render.animation import write_gif
from ink_env.render.picture import to_image, to_png, to_rgb
from ink_env.render.sheet import components_sheet
from ink_env.render.text import to_text

__all__ = ["components_sheet", "to_image", "to_png", "to_rgb", "to_text", "write_gif"]

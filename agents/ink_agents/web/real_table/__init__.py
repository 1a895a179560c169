"""A solo game on a real table, which the page follows and never draws for.

The page holds it as a record whose hidden order means nothing, and whose moves are *entries*: the player's
moves, each followed by what it revealed, as in `tile P3 P. Bo Go`, `sumi B` or `token Y`. Where Sumi's bottle
does not stand as the rules would have it, her entry says where it does: `sumi B 3 1` is cell 1 at quill 3,
and `sumi B none` means that she found no cell.
"""

"""Whether a record's hidden order is an order of what its position hides."""

from ink_env.core.state import Table
from ink_env.core.tokens import queued_x_tokens
from ink_env.positions.pieces import face_of, letters_of, read_tile
from ink_env.storage.problems import report


def check_order(table: Table, bag: tuple[str, ...], x_tokens: str, xx_tokens: str) -> None:
    drawn = int(table["tokens_drawn"])
    x_drawn = min(drawn, queued_x_tokens(table))
    sumi_drawn = int(table["turn"]) if table["player_count"] == 1 else 0  # her deck begins with the second
    x_unseen = x_tokens[x_drawn:1] + x_tokens[max(x_drawn, 1 + sumi_drawn) :]
    fitting = {
        "bag": sorted(face_of(read_tile(tile)) for tile in bag)
        == table["bag"][: table["bag_count"]].tolist(),
        "x_tokens": sorted(x_unseen) == sorted(letters_of(table["x_unseen"].tolist())),
        "xx_tokens": sorted(xx_tokens[drawn - x_drawn :]) == sorted(letters_of(table["xx_unseen"].tolist())),
    }
    cause = "those still to be drawn are not the ones that the position leaves unseen"
    if problems := [(("order", field), cause) for field, fits in fitting.items() if not fits]:
        raise report(problems, "record")

"""The sentences that text, pictures and the web page share."""

from ink_env.render.view import View

COLOUR_NAMES = {"P": "purple", "B": "blue", "G": "green", "Y": "yellow", "R": "red"}
_TASKS = {
    "getting": "get a tile",
    "crossed": "take a tile",
    "covering": "lay a token",
    "placing": "place the tile",
    "completing": "complete an objective",
    "filling": "fill a spot",
    "bonus": "use a bonus",
    "dropping": "put the bottle down",
}


def effect_title(effect: str) -> str:
    return effect.replace("_", " ").capitalize()


def count_of(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def heading(view: View) -> str:
    if view.level:
        return f"{view.level.capitalize()}, turn {view.turn} of {view.last_turn}"
    if len(view.seats) == 1:
        return f"Turn {view.turn} of {view.last_turn}"
    return f"{len(view.seats)} players, round {view.turn}"


def status(view: View) -> str:
    """Who is to do what, or how the game ended."""
    if view.phase != "over":
        task = _TASKS[view.phase]
        if view.phase == "bonus" and view.effect:
            task += f": {effect_title(view.effect).lower()}"
        return f"{'The player' if view.sumi else f'Player {view.player}'} is to {task}"
    if view.sumi:
        left = view.seats[0].palette_bottles + view.seats[0].wild_bottles
        return "The player wins" if view.winners else f"Sumi wins, with {count_of(left, 'bottle')} left"
    if len(view.winners) == 1:
        return f"Player {view.winners[0]} wins"
    return f"Players {', '.join(map(str, view.winners[:-1]))} and {view.winners[-1]} share the win"


def sumi_move(view: View) -> str:
    """What Sumi did on her latest turn; empty at a table."""
    if view.sumi is None:
        return ""
    wish = f"Sumi wanted a {COLOUR_NAMES[view.sumi.colour]} {view.sumi.wanted}"
    if view.sumi.corner is None:
        return f"{wish}, found none, and cleared quill {view.sumi.inkwell}."
    return f"{wish}, and put a bottle on the one at quill {view.sumi.inkwell}."

"""The errors that bad input raises."""


class InkError(ValueError):
    """Bad input. The message names the cause, and the file and place where there is one."""


class IllegalMove(InkError):
    """A move that the rules do not allow now. The game is unchanged."""

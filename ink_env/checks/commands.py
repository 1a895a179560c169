"""Command lines as this system's shells read them: printing one to paste, and receiving one."""

import glob
import re
import shlex
import sys
from collections.abc import Iterable

ON_WINDOWS = sys.platform == "win32"
# After this word PowerShell passes a line on as cmd.exe does. cmd.exe passes the word too, and we drop it.
STOP_PARSING = "--%"
_BARE_ON_WINDOWS = re.compile(r"(--|[\w./\\])[\w./\\:=@+-]*")
# PowerShell and cmd.exe read these differently, even between double quotes.
_SHELLS_DISAGREE = re.compile(r'["\u201c-\u201e$`%]|\\$|^$')


def command_line(words: Iterable[object]) -> str:
    """Return an `ink` command that can be pasted into this system's shell.

    `words` are the program and its arguments, and each is converted with `str`. On Windows the result
    is quoted for both PowerShell and cmd.exe, and elsewhere for a POSIX shell.
    """
    program, *rest = map(str, words)
    if not ON_WINDOWS:
        return shlex.join([program, *rest])
    marker = [STOP_PARSING] if any(map(_SHELLS_DISAGREE.search, rest)) else []
    return " ".join([program, *marker, *map(_quoted_for_windows, rest)])


def in_sequence(*commands: str) -> str:
    """Return text that runs `commands` one after another when it is pasted.

    On Windows each has a line of its own, since the PowerShell that comes with Windows has no `&&`.
    """
    return ("\n" if ON_WINDOWS else " && ").join(commands)


def received(words: Iterable[str]) -> list[str]:
    """Return the arguments `words` of a command as a POSIX shell would have passed them.

    The shells of Windows leave `*` and `?` to the program. A word that matches no file stays as it is.
    """
    if not ON_WINDOWS:
        return list(words)
    return [each for word in words if word != STOP_PARSING for each in _matches(word) or [word]]


def _matches(word: str) -> list[str]:
    if "*" not in word and "?" not in word:
        return []
    return sorted(glob.glob(word.replace("[", "[[]")))  # on Windows, a bracket is a part of a name


def _quoted_for_windows(word: str) -> str:
    if _BARE_ON_WINDOWS.fullmatch(word):
        return word
    # Backslashes are doubled before a quote. A quote is doubled too, as cmd.exe miscounts an escaped one.
    parts = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') for part in word.split("%"))
    # The quotes around each % become a part of the name of a variable, so none is found.
    return "%".join(f'"{part}"' for part in parts)

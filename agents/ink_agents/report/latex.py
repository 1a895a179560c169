"""Tables and text for LaTeX. They are plain ASCII, so every engine compiles them, with only booktabs."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # else read as options of the line break before
    **dict.fromkeys(map(chr, range(32)), " "),
    **{
        mark: rf"\{name}{{}}"
        for mark, name in zip("ßøØæÆłŁ", ("ss", "o", "O", "ae", "AE", "l", "L"), strict=True)
    },
    **{
        mark: rf"\ensuremath{{\{name}}}"
        for mark, name in {"×": "times", "±": "pm", "≤": "le", "≥": "ge"}.items()
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    "−": r"\ensuremath{-}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "’": "'",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u0327", "`'^~=u.\"rvc", strict=True)
)
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"  # the others look like Latin letters, and have no command


def escaped(text: str) -> str:
    """A character that LaTeX has no command for is written as its code point."""
    letters = "".join(map(_character, unicodedata.normalize("NFKC", text)))
    return re.sub(r"([-',])(?=\1)", r"\1{}", letters)  # two of these would be set as one dash or quote


def tabular(
    comments: Iterable[str],
    alignment: str,
    head: Sequence[str],
    *blocks: list[list[str]],
    footnotes: Iterable[str] = (),
) -> str:
    """Cells are LaTeX already, and `footnotes` are lines of plain text. A rule comes before each block."""
    lines = [f"% {ascii(comment)[1:-1] if not comment.isprintable() else comment}" for comment in comments]
    lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", " & ".join(head) + r" \\"]
    for rows in blocks:
        lines += [r"\midrule", *(" & ".join(row) + r" \\" for row in rows)]
    lines.append(r"\bottomrule")
    lines += [rf"\multicolumn{{{len(head)}}}{{l}}{{\scriptsize {escaped(line)}}} \\" for line in footnotes]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _character(character: str) -> str:
    if character in _ESCAPES or " " <= character <= "~":
        return _ESCAPES.get(character, character)
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return rf"\ensuremath{{\{name.capitalize() if character.isupper() else name}}}"
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"(U+{ord(character):04X})"

"""Reading the moves that a reply ends with.

A reply is cut into sentences. A sentence *names* moves only if it holds nothing but moves and a few harmless
words, so "I will take 1" does, while "I will not take 1" and "take 1 or take 2" do not.
"""

import re
import unicodedata
from typing import NamedTuple

from ink_env.checks.messages import show
from ink_env.core.actions import VERBS, Verb
from ink_env.errors import IllegalMove
from ink_env.game import Game
from ink_env.render.words import COLOUR_NAMES

MAX_REPLY = 500_000  # A model that reasons for 64,000 tokens writes about half as much.
_ENDING = 4_000  # Only so many characters at the end can name a move.
_HOW = 'end your reply with one line that names your move, such as "move: pass"'

_THINKING = r"think|thinking|thought|reasoning|scratchpad"
_FILLER = "the|a|tile|quill|number|from|on|at|to|in|with|using|and|orientation|o|my|bottles?|cell"
_GAP = rf"[ ,=:]{{1,6}}(?:(?:{_FILLER})[ ,=:]{{1,6}}){{0,5}}"  # This may stand before an operand.
_PLACE = r"(-?\d{1,3}) ?, ?(-?\d{1,3})"
_OPERANDS = {
    **dict.fromkeys(("cell", "site", "tile"), _PLACE),
    "pair": _PLACE + _GAP + _PLACE,
    **dict.fromkeys(("reserve", "source"), "(palette|wild|black)(?: bottles?| reserve)?"),
    "colour": f"({'|'.join([*COLOUR_NAMES.values(), *COLOUR_NAMES]).lower()})",
}
_MOVES = {
    verb: re.compile(
        rf"\b{verb.name}{''.join(_GAP + _OPERANDS.get(each, '([0-9]{1,2})') for each in verb.operands)}\b"
    )
    for verb in VERBS
}
_ANY_MOVE = re.compile("|".join(pattern.pattern for pattern in _MOVES.values()))
_LABEL = re.compile(r"\b(?:moves?|answer|actions?|decision|choice)(?: is| are)? ?[:=]")
_TAKING_BACK = re.compile(rf"(?:final )?{_LABEL.pattern}|(?:or|no|wait|actually|instead|correction)\b")
_LEAD_IN = frozenset(
    [
        "so",
        "then",
        "and",
        "now",
        "therefore",
        "thus",
        "hence",
        "ok",
        "okay",
        "i",
        "i'll",
        "i'm",
        "i'd",
        "will",
        "shall",
        "would",
        "like",
        "am",
        "going",
        "choose",
        "decide",
        "select",
        "go",
        "with",
        "to",
        "let's",
        "let",
        "me",
        "us",
        "my",
        "the",
        "final",
        "best",
        "next",
        "first",
        "finally",
        "move",
        "moves",
        "answer",
        "action",
        "choice",
        "decision",
        "is",
        "are",
        "be",
        "play",
        "say",
        "just",
        "we",
        "we'll",
    ]
)


class UnreadableReply(IllegalMove):
    """A reply names no move, or leaves a doubt about which move it means."""


class _Sentence(NamedTuple):
    moves: list[str]  # all that it mentions
    names_them: bool
    has_label: bool
    takes_back: bool  # whether it may withdraw a move that was named before it


def moves_in(reply: str) -> list[str]:
    """The moves that a reply ends with, in the notation of the rules. They may not be legal.

    `reply` may reason freely first. Letter case, Markdown, brackets, quotation marks, a full stop and blocks
    such as `<think>...</think>` make no difference. After a line such as `move: take 2`, more words are
    allowed if they mention no other move.

    Raises `UnreadableReply` if it names no move, leaves a doubt, or has more than `MAX_REPLY` characters.
    """
    if not isinstance(reply, str):
        raise UnreadableReply(f"a reply is a text, not {show(reply)}")
    if len(reply) > MAX_REPLY:
        raise UnreadableReply(f"the reply has {len(reply):,} characters, and at most {MAX_REPLY:,} are read")
    sentences = [_read(text) for text in _sentences(_answer_in(reply))]
    afterwords: list[_Sentence] = []
    while sentences and not (sentences[-1].names_them and sentences[-1].moves):
        afterwords.append(sentences.pop())
    named: list[_Sentence] = []
    while sentences and sentences[-1].names_them:
        named.insert(0, sentences.pop())
    labelled = [place for place, sentence in enumerate(named) if sentence.has_label]
    named = named[min(labelled, default=0) :]
    # A reply often says its move in a sentence, and then again by itself.
    lists = [each.moves for each in named if each.moves]
    moves = [move for place, part in enumerate(lists) if part not in lists[:place][-1:] for move in part]
    others = [move for sentence in afterwords for move in sentence.moves if move not in moves]
    if not moves or others or (afterwords and not labelled) or any(each.takes_back for each in afterwords):
        mentioned = list(dict.fromkeys(moves + others))
        if len(mentioned) > 1:
            raise UnreadableReply(
                f"it is unclear whether you mean '{mentioned[0]}' or '{mentioned[-1]}'; {_HOW}"
            )
        raise UnreadableReply(f"the reply does not end with a whole move; {_HOW}")
    return moves


def read_reply(game: Game, reply: str) -> list[int]:
    """The actions that `reply` plays in `game`, as `Game.play_action` takes them. `game` is not changed.

    The moves must stop at the first that reveals a token or a tile, or that ends the turn. A needless
    `done` or `skip` after that is ignored. So the result never depends on the hidden order.

    Raises `UnreadableReply` as `moves_in` does, and `IllegalMove` with the cause if a move is illegal.
    """
    moves, trial = moves_in(reply), game.copy()
    actions: list[int] = []
    for place, move in enumerate(moves):
        before = _progress(trial)
        try:
            actions.append(trial.action_of(move))
            trial.play_action(actions[-1])
        except IllegalMove as error:
            raise IllegalMove(f"after '{'; '.join(moves[:place])}', {error}" if place else error) from None
        if _progress(trial) != before:
            if later := [each for each in moves[place + 1 :] if each not in ("done", "skip")]:
                what = "reveals something" if move in ("cross", "draw") else "leaves nothing more to decide"
                raise IllegalMove(f"'{move}' {what}, so '{later[0]}' cannot follow it in the same reply")
            break
    return actions


def _progress(game: Game) -> tuple[object, ...]:
    """It changes with every reveal, and when the turn passes on."""
    table = game._table
    return int(table["bag_count"]), int(table["tokens_drawn"]), game.turn, game.player, game.over


def _answer_in(reply: str) -> str:
    """The end of the reply, in lower case, without its thinking and its markup."""
    text = re.split(rf"</(?:{_THINKING})>", reply, flags=re.IGNORECASE)[-1]
    text = re.split(rf"<(?:{_THINKING})>", text, flags=re.IGNORECASE)[0]  # This thought was never finished.
    # The cut may fall inside a sentence, so the mark keeps what is left of it from naming a move.
    text = text if len(text) <= _ENDING else "?" + text[-_ENDING:]
    text = unicodedata.normalize("NFKC", text).lower().translate(str.maketrans("−–’\t\r", "--' \n"))
    text = re.sub(r"<(?:move|answer|action)>|\\boxed", " move: ", text)
    text = re.sub(r"(?m)^ *```\w* *$|</(?:move|answer|action)>|\\text\w*|\\\W", " ", text)
    text = re.sub(r"(?m)^ *(?:[-+•>#]+|\d{1,2}[.)]) ", "", text)
    text = re.sub(r"[*_`\"“”‘$()\[\]{}\ufeff\u200b]|(?<![a-z])'|'(?![a-z])", " ", text)
    return re.sub(" +", " ", text)


def _sentences(text: str) -> list[str]:
    parts = re.split(r"\n|[.!]+(?!\d)| (?:-|—) |—| (?=(?:because|since)\b)", text)
    return [part.strip() for part in parts if part.strip(" -=")]


def _read(sentence: str) -> _Sentence:
    labels = list(_LABEL.finditer(sentence))
    moves = [_written(match[0]) for match in _ANY_MOVE.finditer(sentence)]
    words = re.findall(r"[\w']+|\?|/", _ANY_MOVE.sub(" ", sentence))
    words = [word for word in words if not _LABEL.match(f"{word}:")]
    names_them = _LEAD_IN.issuperset(words) and bool(moves or labels)
    return _Sentence(moves, names_them, bool(labels), bool(_TAKING_BACK.match(sentence)))


def _written(text: str) -> str:
    verb, match = next((verb, match) for verb in _MOVES if (match := _MOVES[verb].fullmatch(text)))
    return " ".join([verb.name, *_operands(verb, list(match.groups()))])


def _operands(verb: Verb, words: list[str]) -> list[str]:
    def place() -> tuple[int, int]:
        return int(words.pop(0)), int(words.pop(0))

    written = []
    for operand in verb.operands:
        if operand in ("cell", "site", "tile", "pair"):
            places = sorted(place() for _ in range(2 if operand == "pair" else 1))
            written += [f"{row},{column}" for row, column in places]
        else:
            written.append(words.pop(0)[0].upper() if operand == "colour" else words.pop(0))
    return written

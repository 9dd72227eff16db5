"""Convert right-to-left text between visual (printed) order and logical (typed) order."""

import re
from collections.abc import Sequence
from itertools import groupby

_RIGHT_TO_LEFT = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_RIGHT_TO_LEFT}]")
# Numbers and Latin words keep their own direction inside right-to-left text.
_FORWARD = f"[^\\W_{_RIGHT_TO_LEFT}]"
_UNIT = re.compile(f"{_FORWARD}+(?:[.,:/@٫٬-]{_FORWARD}+)*%?|.")
LETTER, DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")


def runs_right_to_left(text: str) -> bool:
    """Whether most of the text's letters belong to a right-to-left script."""
    found = 0 if text.isascii() else len(RIGHT_TO_LEFT.findall(text))
    return found > 0 and 2 * found > len(LETTER.findall(text))


def mirrored(text: str) -> str:
    return text.translate(_MIRRORED)


def reverse_word(word: str) -> str:
    """Convert a right-to-left word from visual to logical order, or back."""
    return mirrored("".join(reversed(_UNIT.findall(word))))


def in_logical_order(words: Sequence[str]) -> list[tuple[int, str]]:
    """Given a line's words from left to right, return their indexes and texts in logical order."""
    line = "".join(words)
    if not RIGHT_TO_LEFT.search(line):
        return list(enumerate(words))
    backwards = runs_right_to_left(line)

    def runs_against_line(index: int) -> bool:
        is_backward = bool(RIGHT_TO_LEFT.search(words[index]))
        return is_backward != backwards and bool(LETTER.search(words[index]))

    order = []
    for against, run in groupby(range(len(words))[:: -1 if backwards else 1], runs_against_line):
        for index in list(run)[:: -1 if against else 1]:
            order.append(
                (index, reverse_word(words[index]) if against != backwards else words[index])
            )
    return order

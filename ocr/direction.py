"""Right-to-left text: from the order in which it is printed to the order in which it is read."""

import re
from collections.abc import Sequence
from itertools import groupby

_RIGHT_TO_LEFT = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_RIGHT_TO_LEFT}]")
# Numbers and Latin words keep their own direction inside right-to-left text.
_FORWARD = f"[^\\W_{_RIGHT_TO_LEFT}]"
_UNIT = re.compile(f"{_FORWARD}+(?:[.,:/@٫٬-]{_FORWARD}+)*%?|.")
LETTER = re.compile(r"[^\W\d_]")
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")


def runs_right_to_left(text: str) -> bool:
    """Whether most of its letters do."""
    found = 0 if text.isascii() else len(RIGHT_TO_LEFT.findall(text))
    return found > 0 and 2 * found > len(LETTER.findall(text))


def mirrored(text: str) -> str:
    return text.translate(_MIRRORED)


def turned(word: str) -> str:
    """A right-to-left word in the other order: printed to logical, or logical to printed."""
    return mirrored("".join(reversed(_UNIT.findall(word))))


def in_logical_order(words: Sequence[str]) -> list[tuple[int, str]]:
    """A line's words, given as printed from left to right, as they are read: index and text."""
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
            order.append((index, turned(words[index]) if against != backwards else words[index]))
    return order

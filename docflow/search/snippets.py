"""The few words around a hit, cut from the page's own text."""

import re
from typing import NamedTuple

from docflow.search.terms import Span

BEFORE, AFTER = 60, 140  # characters around the first match
LONGEST_CUT_WORD = 20  # beyond this there are no spaces to cut at, as in Chinese
ELLIPSIS = "…"


class Part(NamedTuple):
    """Plain text, never markup: whoever shows it has to escape it."""

    text: str
    is_match: bool


def snippet(text: str, matches: list[Span]) -> list[Part]:
    first_start, first_end = matches[0] if matches else (0, 0)
    position = _word_start(text, first_start - BEFORE)
    stop = _word_start(text, first_end + AFTER)
    parts = [Part(ELLIPSIS if position else "", False)]
    for start, end in matches:
        if start >= stop:
            break
        parts[-1] = Part(parts[-1].text + text[position:start], False)
        parts += [Part(text[start:end], True), Part("", False)]
        position = end
    is_cut = max(position, stop) < len(text)
    parts[-1] = Part(parts[-1].text + text[position:stop].rstrip() + ELLIPSIS * is_cut, False)
    return [Part(re.sub(r"\s+", " ", part.text), part.is_match) for part in parts if part.text]


def _word_start(text: str, position: int) -> int:
    """The position, moved on to the start of a word if one is near."""
    if position <= 0:
        return 0
    space = re.search(r"\s", text[position : position + LONGEST_CUT_WORD])
    return position + space.end() if space else position

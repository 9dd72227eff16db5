"""Cut a text into excerpts that a back end can take, at the best boundary within reach."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\u2029")
_VISIBLE = re.compile(r"\S")
# The best first: a blank line, a full stop after a whole word, any sentence end, a line, a word.
_CUTS = [
    _BLANK_LINE,
    re.compile(r"[^\W\d_A-Z]{4}[.!?][\"'”’»)]*\s+(?![a-z])|[。！？]"),
    re.compile(r"[.!?]\s"),
    re.compile(r"\n"),
    re.compile(r"\s"),
]


class Excerpt(NamedTuple):
    """A part of a text, with no space at either end."""

    offset: int
    text: str


def excerpts(text: str, longest: int) -> Iterator[Excerpt]:
    """Yield excerpts of at most `longest` characters, which hold all the text except spaces."""
    start = 0
    while visible := _VISIBLE.search(text, start):
        start = visible.start()
        end = len(text) if len(text) - start <= longest else _cut(text, start, start + longest)
        yield Excerpt(start, text[start:end].rstrip())
        start = end


def paragraphs(text: str, longest: int) -> Iterator[Excerpt]:
    """The same, with a cut at every blank line too."""
    start = 0
    for end in [*(blank.end() for blank in _BLANK_LINE.finditer(text)), len(text)]:
        yield from (Excerpt(start + at, part) for at, part in excerpts(text[start:end], longest))
        start = end


def _cut(text: str, start: int, end: int) -> int:
    middle = (start + end) // 2
    for pattern in _CUTS:
        if places := [match.end() for match in pattern.finditer(text, middle, end)]:
            return places[-1]
    return end

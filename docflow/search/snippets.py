"""The few words around a hit, cut from the page's own text."""

import re
from typing import NamedTuple

from docflow.search import matching
from docflow.search.terms import Term
from docflow.search.tokens import PASSAGE_BREAK

CHARACTERS_BEFORE, CHARACTERS_AFTER = 60, 140  # around the best match
MAX_CUT_WORD_LENGTH = 20  # beyond this there are no spaces to cut at, as in Chinese
ELLIPSIS = "…"


class SnippetPart(NamedTuple):
    """Plain text, never markup: whoever shows it has to escape it."""

    text: str
    is_match: bool


def snippet(text: str, terms: list[Term]) -> list[SnippetPart]:
    """From the passage that has the best match."""
    matches = matching.find(text, terms)
    best = matching.best(matches).spans if matches else [(0, 0)]
    start = text.rfind(PASSAGE_BREAK, 0, best[0][0]) + 1
    passage = text[start:].partition(PASSAGE_BREAK)[0]
    spans = [(first - start, last - start) for match in matches for first, last in match.spans]
    return _cut(passage, best[0][0] - start, best[0][1] - start, spans)


def _cut(
    text: str, first_start: int, first_end: int, spans: list[matching.Span]
) -> list[SnippetPart]:
    position = _word_start(text, first_start - CHARACTERS_BEFORE)
    stop = _word_start(text, first_end + CHARACTERS_AFTER)
    parts = [SnippetPart(ELLIPSIS if position else "", False)]
    for start, end in spans:
        if start >= min(stop, len(text)):
            break
        if start < position:
            continue
        parts[-1] = SnippetPart(parts[-1].text + text[position:start], False)
        parts += [SnippetPart(text[start:end], True), SnippetPart("", False)]
        position = end
    is_cut = max(position, stop) < len(text)
    parts[-1] = SnippetPart(
        parts[-1].text + text[position:stop].rstrip() + ELLIPSIS * is_cut, False
    )
    return [
        SnippetPart(re.sub(r"\s+", " ", part.text), part.is_match) for part in parts if part.text
    ]


def _word_start(text: str, position: int) -> int:
    """The position, moved on to the start of a word if one is near."""
    if position <= 0:
        return 0
    space = re.search(r"\s", text[position : position + MAX_CUT_WORD_LENGTH])
    return position + space.end() if space else position

"""Recognise the paragraphs that are not part of the running text: captions, footnotes, formulas."""

import re

from analysis.layout import thresholds as th
from analysis.layout.model import Kind, Region, StyledLine, step
from analysis.text.patterns import FOOTNOTE_MARKS, RAISED_DIGITS

_CAPTION = re.compile(
    r"\[?(?i:tab(?:le|leau|elle|la|ella|\.)|fig(?:ure|ura|\.)?|abb(?:ildung|\.)|listing|chart"
    r"|diagram|graph|map|plate|表|图|図|표|그림) ?"
    r"(?:(?:[A-Z]{1,2}[-.]?)?\d+(?:[-.–]\d+)*[a-z]?|[IVX]+\b)"
    r"(?:(?P<alone>[.:]?$)|[.:\]|](?!\d)| ?[-–—|] | (?![a-z(]))"
)
_NOTE_NUMBER = re.compile(r"\d{1,3}[.)]?(?: |(?=[A-Z]))|[a-z] [A-Z]")
_RELATION = re.compile(r"[=≤≥≈≡∝]")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")


def starts_caption(text: str) -> bool:
    """Whether it starts as "Table 3: Costs" does, and unlike "Table 3 shows"."""
    return bool(_CAPTION.match(text))


def starts_note(line: StyledLine) -> bool:
    return line.text[0] in RAISED_DIGITS + FOOTNOTE_MARKS


def mark_captions(regions: list[Region]) -> list[Region]:
    """A label that stands alone is joined to the text under it."""
    marked: list[Region] = []
    for region in regions:
        if region.kind is Kind.TEXT and starts_caption(region.text):
            region.kind = Kind.CAPTION
        elif region.kind is Kind.TEXT and marked and _is_label_of(marked[-1], region):
            region = Region.of(Kind.CAPTION, marked.pop().lines + region.lines)
        marked.append(region)
    return marked


def _is_label_of(label: Region, region: Region) -> bool:
    found = _CAPTION.match(label.text) if label.kind is Kind.CAPTION else None
    if not found or found["alone"] is None:
        return False
    return 0 < step(label.lines[-1], region.lines[0]) < th.MAX_GUESSED_PITCH


def mark_formulas(regions: list[Region]) -> None:
    """A displayed formula has a relation in it, and few words."""
    for region in regions:
        if region.kind is Kind.TEXT and _RELATION.search(text := region.text):
            letters = sum(map(len, _LONG_WORD.findall(text)))
            if letters < th.MAX_FORMULA_LETTERS * len(text) or text.endswith("="):
                region.kind = Kind.FORMULA


def mark_footnotes(regions: list[Region], body: float) -> None:
    """Footnotes are the small paragraphs that end a column of larger ones, if any has a mark."""
    texts = [region for region in regions if region.lines and not region.lines[0].words[0].turn]
    small = [r for r in texts if r.kind is Kind.TEXT and r.size < th.FOOTNOTE_SIZE * body]
    if not any(map(_has_mark, small)) or len(texts) > th.MAX_FOOTNOTE_SEARCH:
        return
    others = [region for region in texts if region not in small]
    notes = []
    for region in small:
        column = [other for other in others if other.box.x_overlap(region.box) > 0]
        lowest = max(column, key=lambda other: other.box.bottom, default=None)
        # Small type that follows a short line is a list of references under its heading.
        if lowest and lowest.box.bottom <= region.box.centre[1] and not _is_title(lowest):
            notes.append(region)
    for region in notes if any(map(_has_mark, notes)) else ():
        region.kind = Kind.FOOTNOTE


def _has_mark(region: Region) -> bool:
    return starts_note(region.lines[0]) or bool(_NOTE_NUMBER.match(region.lines[0].text))


def _is_title(region: Region) -> bool:
    line = region.lines[0]
    is_short = len(region.lines) == 1 and len(line.words) <= th.SHORT_LINE_WORDS
    return is_short and not line.ends_sentence and not line.text[0].islower()

"""Recognise the paragraphs that are not part of the running text: captions, footnotes, formulas."""

import re

from analysis.layout import thresholds as th
from analysis.layout.lists import DASHES, UNKNOWN_GLYPH, marker
from analysis.layout.model import Kind, Region, StyledLine, step
from analysis.text.geometry import split_runs
from analysis.text.patterns import FOOTNOTE_MARKS, RAISED_DIGITS
from analysis.text.words import runs
from ocr.page import Box, Line, Word

_CAPTION = re.compile(
    r"\[?(?i:tab(?:le|leau|elle|la|ella|\.)|fig(?:ure|ura|\.)?|abb(?:ildung|\.)|listing|chart"
    r"|diagram|graph|map|plate|表|图|図|표|그림) ?"
    r"(?:(?:[A-Z]{1,2}[-.]?)?\d+(?:[-.–]\d+)*[a-z]?|[IVX]+\b)"
    r"(?:(?P<alone>[.:]?$)|[.:\]|](?!\d)| ?[-–—|] | (?![a-z(]))"
)
_NOTE_NUMBER = re.compile(r"\d{1,3}[.)]?(?: |(?=[A-Z]))|[a-z] [A-Z]")
_RELATION = re.compile(r"[=≤≥≈≡∝]")
_LONG_WORD = re.compile(r"[^\W\d_\U0001d400-\U0001d7ff]{4,}")  # not in mathematical letters


def starts_caption(text: str) -> bool:
    """Whether it starts as "Table 3: Costs" does, and unlike "Table 3 shows"."""
    return bool(_CAPTION.match(text))


def split_captions(words: list[Word]) -> list[list[Word]]:
    """Cut a line that holds the captions of figures that stand side by side."""
    if len(words) < 4 or not starts_caption(Line(words[:4]).text):
        return [words]
    captions = split_runs(runs(Line(words)), lambda _, run: starts_caption(run.text))
    return [[word for run in caption for word in run.words] for caption in captions]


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


def mark_formulas(regions: list[Region]) -> list[Region]:
    """A displayed formula has a relation and few words. Its limits and fractions lie close by."""

    def is_apart(run: list[Region], region: Region) -> bool:
        is_near = run[-1].box.y_overlap(region.box) > -th.FORMULA_GAP * region.size
        return not (is_near and _is_symbolic(run[-1]) and _is_symbolic(region))

    marked = []
    for run in split_runs(regions, is_apart):
        if _is_symbolic(run[0]) and any(_RELATION.search(region.text) for region in run):
            run = [Region.of(Kind.FORMULA, [line for region in run for line in region.lines])]
        marked += run
    return marked


def _is_symbolic(region: Region) -> bool:
    if region.kind is not Kind.TEXT or len(region.lines) > th.MAX_FORMULA_LINES:
        return False
    letters = sum(map(len, _LONG_WORD.findall(text := region.text)))
    is_item = marker(region.lines[0]) not in ("", UNKNOWN_GLYPH, *DASHES)
    return letters < th.MAX_FORMULA_LETTERS * len(text) and not is_item


def mark_footnotes(regions: list[Region], rules: list[Box], body: float) -> None:
    """Footnotes are the small paragraphs that end a column, if one has a mark or a rule over it."""
    texts = [region for region in regions if region.lines and not region.lines[0].words[0].turn]
    small = [
        region
        for region in texts
        if region.kind is Kind.TEXT
        and (region.size < th.FOOTNOTE_SIZE * body or region.text[0] in RAISED_DIGITS)
    ]
    if not small or len(texts) > th.MAX_FOOTNOTE_SEARCH:
        return
    others = [region for region in texts if region not in small]
    notes = []
    for region in small:
        column = [other for other in others if other.box.x_overlap(region.box) > 0]
        lowest = max(column, key=lambda other: other.box.bottom, default=None)
        # Small type that follows a short line is a list of references under its heading.
        if lowest and lowest.box.bottom <= region.box.centre[1] and not _is_title(lowest):
            notes.append(region)
    if any(_has_mark(note) or any(_is_separator(rule, note) for rule in rules) for note in notes):
        for region in notes:
            region.kind = Kind.FOOTNOTE


def _is_separator(rule: Box, note: Region) -> bool:
    """Whether it is a short rule just above the note's start."""
    box, em = note.box, note.lines[0].size
    is_above = abs(box.top - rule.top - em / 2) < em and abs(rule.left - box.left) < 2 * em
    return is_above and 2 * em < rule.width < th.MAX_SEPARATOR * box.width


def _has_mark(region: Region) -> bool:
    return starts_note(region.lines[0]) or bool(_NOTE_NUMBER.match(region.lines[0].text))


def _is_title(region: Region) -> bool:
    line = region.lines[0]
    is_short = len(region.lines) == 1 and len(line.words) <= th.SHORT_LINE_WORDS
    return is_short and not line.ends_sentence and not line.text[0].islower()

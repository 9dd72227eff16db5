"""Join the paragraphs that a column break, a page break or a figure has cut."""

from collections import deque
from collections.abc import Iterable, Iterator

from analysis.layout import thresholds as th
from analysis.layout.lists import marker
from analysis.layout.model import HEADINGS, MARGINS, Kind, Region, StyledLine
from analysis.layout.paragraphs import PLAIN_WORD

# What may stand in the middle of a sentence without being part of it.
FLOATS = (Kind.FIGURE, Kind.TABLE, Kind.CAPTION, Kind.FOOTNOTE, *MARGINS)


def join_broken(regions: Iterable[Region]) -> Iterator[Region]:
    """The regions, with what interrupted a paragraph moved to after its end."""
    source = iter(regions)
    ahead: deque[Region] = deque()

    def following() -> Iterator[Region]:
        yield from list(ahead)
        for region in source:
            ahead.append(region)
            yield region

    while held := ahead.popleft() if ahead else next(source, None):
        while continuation := _continuation(held, following()):
            ahead.remove(continuation)
            lines = (held.items or [held])[-1].lines
            lines[-1].wraps = True
            lines += continuation.lines
            held.places += continuation.places
        yield held


def _continuation(held: Region, following: Iterator[Region]) -> Region | None:
    """The paragraph that continues the last sentence of `held`, or of its last item."""
    last = (held.items or [held])[-1]
    if last.kind in (Kind.FOOTNOTE, Kind.CAPTION):
        return _rest_of_note(last, following)
    if last.kind is not Kind.TEXT or len(last.lines) > th.MAX_JOINED_LINES:
        return None
    line, asides = last.lines[-1], 0
    after_wrap = len(last.lines) > 1 and last.lines[-2].wraps
    if line.ends_sentence or not (after_wrap or len(line.words) > th.SHORT_LINE_WORDS):
        return None
    is_full = after_wrap and line.box.width > th.FULL_LINE * last.lines[-2].box.width
    for skipped, region in enumerate(following):
        # This also bounds how many regions wait, as before a table of a thousand pages.
        if region.places[0].page - held.places[-1].page > th.MAX_INTERRUPTION:
            break
        if region.kind in FLOATS:
            continue
        first = region.lines[0] if region.lines else None
        if first and region.kind is Kind.TEXT and _is_alike(line, first) and not marker(first):
            is_next_page = region.places[0].page != held.places[-1].page
            elsewhere = is_next_page or first.ltr_box.top < line.ltr_box.top
            if first.text[0].islower():
                is_word = after_wrap or PLAIN_WORD.fullmatch(first.words[0].text)
                return region if is_word and (elsewhere or skipped) else None
            # A name or a German noun, or else a new paragraph.
            if first.wraps or first.ends_sentence or len(first.words) > th.SHORT_LINE_WORDS:
                return region if last is held and elsewhere and is_full and not asides else None
        # A pull quote, a byline or a sidebar is known only by the sentence that goes on after it.
        asides += 1
        if not is_full or region.kind not in (Kind.TEXT, *HEADINGS) or asides > th.MAX_ASIDES:
            break
    return None


def _rest_of_note(note: Region, following: Iterator[Region]) -> Region | None:
    """A footnote may go on at the foot of the next column, and a caption at the top of it."""
    line = note.lines[-1]
    if line.ends_sentence or len(note.lines) < 2 or not note.lines[-2].wraps:
        return None
    for region in following:
        if region.places[0].page > note.places[-1].page + 1:
            break
        if note.kind is Kind.CAPTION:
            is_beside = region.kind is Kind.TEXT and abs(region.box.top - note.box.top) < line.size
            is_alike = is_beside and region.box.left > note.box.right and region.size == line.size
            return region if is_alike and region.places[0].page == note.places[0].page else None
        if region.kind is Kind.FOOTNOTE:
            return region if region.text[:2].isalpha() and region.text[0].islower() else None
    return None


def _is_alike(line: StyledLine, other: StyledLine) -> bool:
    """Whether they have a font in common, and are of one size."""
    if {word.font for word in line.words}.isdisjoint(word.font for word in other.words):
        return False
    smaller, larger = sorted((line.size, other.size))
    return larger < (th.OTHER_SIZE + th.SCAN_SIZE_NOISE * line.words[0].scanned) * smaller

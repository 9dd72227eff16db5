"""Join the paragraphs that a column break, a page break or a figure has cut."""

from collections.abc import Iterable, Iterator

from analysis.layout import thresholds as th
from analysis.layout.lists import marker
from analysis.layout.model import MARGINS, Kind, Region, StyledLine
from analysis.layout.paragraphs import PLAIN_WORD

# What may stand in the middle of a sentence without being part of it.
FLOATS = (Kind.FIGURE, Kind.TABLE, Kind.CAPTION, Kind.FOOTNOTE, *MARGINS)


def join_broken(regions: Iterable[Region]) -> Iterator[Region]:
    """The regions, with what interrupted a paragraph moved to after its end."""
    held: Region | None = None
    floats: list[Region] = []
    for region in regions:
        if held and region.kind in FLOATS and _is_near(held, region):
            floats.append(region)
        elif held and region.kind is Kind.TEXT and (cut := _cut_short(held, region, floats)):
            cut[-1].wraps = True
            cut += region.lines
            held.places += region.places
        else:
            yield from [held, *floats] if held else ()
            held, floats = region, []
    yield from [held, *floats] if held else ()


def _is_near(held: Region, region: Region) -> bool:
    """This bounds how many regions wait, as in a table of a thousand pages."""
    return region.places[0].page - held.places[-1].page <= th.MAX_INTERRUPTION


def _cut_short(held: Region, region: Region, floats: list[Region]) -> list[StyledLine]:
    """The lines of the paragraph or last item, if `region` continues its sentence."""
    last, following = held.items[-1] if held.items else held, region.lines[0]
    if last.kind is not Kind.TEXT or marker(following) or len(last.lines) > th.MAX_JOINED_LINES:
        return []
    line = last.lines[-1]
    smaller, larger = sorted((line.size, following.size))
    if (
        line.ends_sentence
        or larger > (th.OTHER_SIZE + th.SCAN_SIZE_NOISE * line.words[0].scanned) * smaller
    ):
        return []
    is_next_page = region.places[0].page != held.places[-1].page
    elsewhere = is_next_page or following.ltr_box.top < line.ltr_box.top
    after_wrap = len(last.lines) > 1 and last.lines[-2].wraps
    if following.text[0].islower():
        is_word = PLAIN_WORD.fullmatch(following.words[0].text)
        in_prose = after_wrap or (is_word and len(line.words) > th.SHORT_LINE_WORDS)
        return last.lines if in_prose and (elsewhere or floats) else []
    # A name or a German noun, or else a new paragraph.
    is_full = after_wrap and line.box.width > th.FULL_LINE * last.lines[-2].box.width
    is_prose = (
        len(following.words) > th.SHORT_LINE_WORDS or following.wraps or following.ends_sentence
    )
    return last.lines if last is held and elsewhere and is_full and is_prose else []

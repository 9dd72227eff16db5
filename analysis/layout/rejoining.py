"""Paragraphs that the end of a column or a page cut in two."""

from collections.abc import Iterable, Iterator

from analysis.layout.lists import marker
from analysis.layout.model import Kind, Region, SetLine

FULL = 0.85  # of a paragraph's width


def rejoined(regions: Iterable[Region]) -> Iterator[Region]:
    """Make one paragraph again of a sentence that runs on into the next column or page."""
    held = None
    for region in regions:
        if region.kind is Kind.FIGURE and not region.lines:
            continue
        if held and region.kind is Kind.TEXT and (cut := _cut_short(held, region.lines[0])):
            cut[-1].wraps = True
            cut += region.lines
            continue
        if held:
            yield held
        held = region
    if held:
        yield held


def _cut_short(region: Region, following: SetLine) -> list[SetLine]:
    """The lines of the paragraph or last item, if `following` carries on its sentence."""
    last = region.items[-1] if region.items else region
    if last.kind is not Kind.TEXT or marker(following):
        return []
    line = last.lines[-1]
    elsewhere = following.frame.top < line.frame.top
    after_wrap = len(last.lines) > 1 and last.lines[-2].wraps
    if following.text[0].islower():
        in_prose = after_wrap or len(line.words) > 4
    else:  # a name or a German noun, or else a new paragraph
        in_prose = last is region and after_wrap and line.box.width > FULL * last.box.width
    return last.lines if elsewhere and in_prose and not line.ends_sentence else []

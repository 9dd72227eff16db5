"""Take over the regions whose type was known when the page was read, as from a PDF's tags."""

from itertools import groupby

from msgspec.structs import replace

from analysis.layout.model import Containers, Kind, Region, StyledLine
from analysis.layout.paragraphs import mark_wraps
from ocr.page import Page

KINDS = {
    "title": Kind.TITLE,
    "heading": Kind.SECTION_HEADER,
    "caption": Kind.CAPTION,
    "code": Kind.CODE,
    "contents": Kind.CONTENTS,
    "footnote": Kind.FOOTNOTE,
    "formula": Kind.FORMULA,
}


def known_regions(page: Page, lines: list[StyledLine]) -> Containers:
    """Paragraphs and items are not among them, since their look may still show another type."""

    def key(line: StyledLine) -> int | str:
        """Each line of a listing is tagged as a paragraph of its own."""
        word = line.words[-1]
        return "code" if page.region_of(word).kind == "code" else word.region

    found: Containers = {}
    for _, group in groupby(lines if page.regions else (), key):
        own = list(group)
        tagged = page.region_of(own[0].words[-1])
        if tagged.kind in KINDS:
            mark_wraps(own)
            found |= dict.fromkeys(own, replace(Region.of(KINDS[tagged.kind], own), tagged=tagged))
    return found

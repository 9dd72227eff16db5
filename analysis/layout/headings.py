"""Tell titles and section headers from paragraphs."""

import re

from analysis.layout.lists import BULLETS, is_number, marker
from analysis.layout.model import Kind, Region
from analysis.layout.paragraphs import is_row
from analysis.wording import caption_label

# Times the size of the body text.
LARGER = 1.13
TITLE = 1.25
TITLE_OF_A_LATER_PAGE = 1.9
MOST_LINES, MOST_WORDS = 3, 20
SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? ")
_WORD = re.compile(r"[^\W\d_]{2}")
_FIELD = re.compile(r".*: .*\d")


def mark_headings(regions: list[Region], body: float, page_number: int) -> None:
    """Change the kind of the regions that are headings."""
    for index, region in enumerate(regions):
        following = regions[index + 1] if index + 1 < len(regions) else None
        if region.kind is not Kind.TEXT:
            continue
        ends_list = index > 0 and _carries_on_list(regions[index - 1], region)
        if not ends_list and _is_heading(region, following, body):
            region.kind = Kind.SECTION_HEADER
    headings = [region for region in regions if region.kind is Kind.SECTION_HEADER]
    if not headings:
        return
    largest = max(headings, key=lambda heading: heading.size)
    rivals = sum(heading.size * 1.08 > largest.size for heading in headings)
    enough = TITLE if page_number == 1 else TITLE_OF_A_LATER_PAGE
    if rivals == 1 and largest.size >= enough * body:
        largest.kind = Kind.TITLE


def _carries_on_list(previous: Region, region: Region) -> bool:
    if previous.kind is not Kind.TEXT:
        return False
    item, line = previous.lines[0], region.lines[0]
    alike = item.bold == line.bold and line.size < LARGER * item.size
    return alike and is_number(marker(item)) and is_number(marker(line))


def _is_heading(region: Region, following: Region | None, body: float) -> bool:
    lines, text = region.lines, region.text
    if len(lines) > MOST_LINES or sum(len(line.words) for line in lines) > MOST_WORDS:
        return False
    sign = marker(lines[0])
    if not _WORD.search(text) or (sign and sign in BULLETS) or any(map(is_row, lines)):
        return False
    size = region.size / body
    if size >= TITLE:
        return True
    if text[-1] in ".,;" or text[0].islower() or _FIELD.match(text) or caption_label(text):
        return False
    if size >= LARGER and not _is_byline(region, following, body):
        return True
    if size < 0.9 or following is None or len(lines) > 2:
        return False
    if all(line.bold for line in lines):
        return ": " not in text
    # In plain type, only capitals or a section's number over a paragraph make a heading.
    over_prose = (
        bool(following.lines) and following.lines[0].wraps and not marker(following.lines[0])
    )
    return len(lines) == 1 and over_prose and (text.isupper() or bool(SECTION_NUMBER.match(text)))


def _is_byline(region: Region, following: Region | None, body: float) -> bool:
    """Whether it is a centred line in plain type that heads no text: an author or a date."""
    if region.lines[0].bold or not following or not following.lines:
        return False
    indented = abs(region.box.left - following.box.left) > body
    return indented and following.size >= LARGER * body

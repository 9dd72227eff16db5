"""Tell titles and section headers from paragraphs."""

import re

from analysis.layout import thresholds as th
from analysis.layout.lists import BULLETS, is_number, marker
from analysis.layout.model import Kind, Region
from analysis.layout.paragraphs import is_row
from analysis.text.patterns import caption_label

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
    rivals = sum(heading.size * th.TITLE_LEAD > largest.size for heading in headings)
    enough = th.TITLE_SIZE if page_number == 1 else th.LATER_TITLE_SIZE
    if rivals == 1 and largest.size >= enough * body:
        largest.kind = Kind.TITLE


def _carries_on_list(previous: Region, region: Region) -> bool:
    if previous.kind is not Kind.TEXT:
        return False
    item, line = previous.lines[0], region.lines[0]
    alike = item.bold == line.bold and line.size < th.HEADING_SIZE * item.size
    return alike and is_number(marker(item)) and is_number(marker(line))


def _is_heading(region: Region, following: Region | None, body: float) -> bool:
    lines, text = region.lines, region.text
    words = sum(len(line.words) for line in lines)
    if len(lines) > th.MAX_HEADING_LINES or words > th.MAX_HEADING_WORDS:
        return False
    sign = marker(lines[0])
    if not _WORD.search(text) or (sign and sign in BULLETS) or any(map(is_row, lines)):
        return False
    size = region.size / body
    if size >= th.TITLE_SIZE:
        return True
    if text[-1] in ".,;" or text[0].islower() or _FIELD.match(text) or caption_label(text):
        return False
    if size >= th.HEADING_SIZE and not _is_byline(region, following, body):
        return True
    if size < th.MIN_HEADING_SIZE or following is None or len(lines) > 2:
        return False
    if all(line.bold for line in lines):
        return ": " not in text
    # In plain type, only capitals or a section's number over a paragraph make a heading.
    over_prose = any(line.wraps and not marker(line) for line in following.lines[:1])
    return len(lines) == 1 and over_prose and (text.isupper() or bool(SECTION_NUMBER.match(text)))


def _is_byline(region: Region, following: Region | None, body: float) -> bool:
    """Whether it is a centred line, not bold, above more large text: an author or a date."""
    if region.lines[0].bold or not following or not following.lines:
        return False
    indented = abs(region.box.left - following.box.left) > body
    return indented and following.size >= th.HEADING_SIZE * body

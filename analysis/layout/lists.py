"""Bullets and numbers, and the lists that their items make."""

import re
from itertools import groupby

from analysis.layout import thresholds as th
from analysis.layout.model import Kind, Region, StyledLine
from analysis.text.geometry import split_runs
from analysis.text.words import gap
from ocr.page import Box

UNKNOWN_GLYPH = "\ufffd"
# Word processors take their bullets from symbol fonts, which map to the private use area.
BULLETS = "•◦▪▫‣⁃●○■□◆◇►▶➢➤·∙\uf0b7\uf0a7\uf0d8\uf076❖" + UNKNOWN_GLYPH
DASHES = "-‒–—*"
MISREAD_BULLETS = "eo¢«»°+©®=."
_NUMBER = re.compile(r"\(?(\d{1,3}|[a-z]|[ivx]{2,4})\)|(\d{1,3}|[a-z]|[ivx]{2,4})\.|\[\d{1,3}\]")


def marker(line: StyledLine) -> str:
    """The bullet or number with which the line starts, if it does."""
    first = line.words[0]
    is_sign = first.text[0] != UNKNOWN_GLYPH or len(first.text) == 1
    if first.text[0] in BULLETS and is_sign and len(line.text) > 1:
        return first.text[0]
    if len(line.words) < 2:
        return ""
    if _NUMBER.fullmatch(first.text) or (len(first.text) == 1 and first.text in DASHES):
        return first.text
    if first.scanned and first.text[0] in "–—" and first.text[1].isalpha():
        return first.text[0]  # the space after it was not seen
    if len(first.text) == 1 and first.font != line.words[1].font and _is_dingbat(line):
        return first.text
    if len(first.text) == 1 and first.text in (MISREAD_BULLETS if first.scanned else "o"):
        second = line.words[1]
        set_off = gap(first, second) > th.MARKER_GAP * line.size
        return first.text if set_off or (first.scanned and second.text[0].isupper()) else ""
    return ""


def _is_dingbat(line: StyledLine) -> bool:
    """A bullet from a symbol font extracts as whatever letter has its code."""
    first, second = line.words[:2]
    is_set_off = th.MARKER_GAP < gap(first, second) / line.size < th.MAX_DINGBAT_GAP
    is_plain = first.text.isalpha() and not (first.bold or first.italic or first.scanned)
    return is_plain and is_set_off and first.size > th.MIN_DINGBAT_SIZE * second.size


def is_number(marker: str) -> bool:
    return len(marker) > 1


def gather_lists(regions: list[Region]) -> list[Region]:
    """Put each run of items into a list. A single item needs a bullet or a wide gap."""
    gathered = []
    for are_items, group in groupby(regions, _is_item):
        run = list(group)
        if are_items and (len(run) > 1 or _is_set_off(run[0])):
            _set_depths(run)
            for items in _by_column(run):
                gathered.append(Region(Kind.LIST, Box.around(i.box for i in items), items=items))
        else:
            gathered += run
    return gathered


def _is_set_off(item: Region) -> bool:
    """Whether its marker is a bullet or stands apart, unlike a number that starts a sentence."""
    line = item.lines[0]
    if item.tagged.kind == "item":
        return True
    return marker(line) in BULLETS or gap(*line.words[:2]) > th.MARKER_GAP * line.size


def _is_item(region: Region) -> bool:
    if region.kind is not Kind.TEXT:
        return region.kind is Kind.CONTENTS
    return region.tagged.kind == "item" or bool(marker(region.lines[0]))


def _by_column(items: list[Region]) -> list[list[Region]]:
    return split_runs(items, lambda run, i: i.lines[0].ltr_box.top < run[-1].lines[0].ltr_box.top)


def _set_depths(items: list[Region]) -> None:
    for column in _by_column(items):
        indents: list[float] = []
        by_tags = all(item.tagged.kind == "item" for item in column)
        for item in column:
            line = item.lines[0]
            indent = item.tagged.level if by_tags else line.ltr_box.left
            slack = 0 if by_tags else th.SAME_INDENT * line.size
            while indents and indent < indents[-1] - slack:
                indents.pop()
            if not indents or indent > indents[-1] + slack:
                indents.append(indent)
            item.depth = len(indents) - 1

"""Bullets and numbers, and the lists that their items make."""

import re
from itertools import groupby

from analysis.layout.model import Kind, Region, SetLine
from analysis.words import gap
from ocr.page import Box

# Word processors take their bullets from symbol fonts, which map to the private use area.
BULLETS = "•◦▪▫‣⁃●○■□◆◇►▶➢➤·∙\uf0b7\uf0a7\uf0d8\uf076"
DASHES = "-–—*"
MISREAD_BULLETS = "eo¢«»°+©®=."
_NUMBER = re.compile(r"\(?(\d{1,3}|[a-z]|[ivx]{2,4})\)|(\d{1,3}|[a-z]|[ivx]{2,4})\.")
SET_OFF = 0.6  # in type sizes: more than a space
SAME_INDENT = 0.7  # in type sizes


def marker(line: SetLine) -> str:
    """The bullet or number with which the line starts, if it does."""
    first = line.words[0]
    if first.text[0] in BULLETS and len(line.text) > 1:
        return first.text[0]
    if len(line.words) < 2:
        return ""
    if _NUMBER.fullmatch(first.text) or (len(first.text) == 1 and first.text in DASHES):
        return first.text
    if first.scanned and first.text[0] in "–—" and first.text[1].isalpha():
        return first.text[0]  # the space after it was not seen
    if len(first.text) == 1 and first.text in (MISREAD_BULLETS if first.scanned else "o"):
        second = line.words[1]
        set_off = gap(first, second) > SET_OFF * line.size
        return first.text if set_off or (first.scanned and second.text[0].isupper()) else ""
    return ""


def is_number(marker: str) -> bool:
    return len(marker) > 1


def gather_lists(regions: list[Region]) -> list[Region]:
    """Put each run of items into a list. One alone must look the part."""
    gathered = []
    for are_items, group in groupby(regions, _is_item):
        run = list(group)
        if are_items and (len(run) > 1 or _is_set_off(run[0].lines[0])):
            _set_depths(run)
            gathered += [
                Region(Kind.LIST, Box.around(item.box for item in items), items=items)
                for items in _by_column(run)
            ]
        else:
            gathered += run
    return gathered


def _is_set_off(line: SetLine) -> bool:
    """Whether its marker is more than a number or a dash that starts a sentence."""
    return marker(line) in BULLETS or gap(*line.words[:2]) > SET_OFF * line.size


def _is_item(region: Region) -> bool:
    return region.kind is Kind.TEXT and bool(marker(region.lines[0]))


def _by_column(items: list[Region]) -> list[list[Region]]:
    columns = [[items[0]]]
    for item in items[1:]:
        if _starts_column(columns[-1][-1], item):
            columns.append([])
        columns[-1].append(item)
    return columns


def _starts_column(previous: Region, item: Region) -> bool:
    return item.lines[0].frame.top < previous.lines[0].frame.top


def _set_depths(items: list[Region]) -> None:
    for column in _by_column(items):
        indents: list[float] = []
        for item in column:
            line = item.lines[0]
            slack = SAME_INDENT * line.size
            while indents and line.frame.left < indents[-1] - slack:
                indents.pop()
            if not indents or line.frame.left > indents[-1] + slack:
                indents.append(line.frame.left)
            item.depth = len(indents) - 1

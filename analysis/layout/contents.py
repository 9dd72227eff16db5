"""Find the entries of a table of contents."""

import re
from itertools import pairwise

from analysis.layout import thresholds as th
from analysis.layout.model import Containers, Kind, Region, StyledLine, step
from analysis.text.patterns import has_letters, page_number
from analysis.text.words import gap

LEADER = re.compile(r"(?: ?[.·…]){4,} ?")
_PAGE = r"(?:\d{1,4}|[ivxl]{1,7}|[A-Z\d]{1,2}-\d{1,3})"
_LED_TO_PAGE = re.compile(rf"(?:[.·…] ?){{4}}{_PAGE}$")
_ONLY_PAGE = re.compile(_PAGE)


def find_contents(lines: list[StyledLine]) -> Containers:
    """An entry ends in a page number, after a leader or at the right edge with many others."""
    entries = {line for line in lines if _LED_TO_PAGE.search(line.text[-24:])}
    spaced = [line for line in lines if line not in entries and _ends_in_far_number(line)]
    if _are_page_numbers([line for line in lines if line in entries or line in spaced]):
        entries.update(spaced)
    found: Containers = {}
    for before, line in pairwise([None, *lines]) if len(entries) > 1 else ():
        if line in entries:
            wrapped = before and before not in entries and _wraps_into(before, line)
            entry = [before, line] if before and wrapped else [line]
            entry[0].wraps = len(entry) > 1
            found |= dict.fromkeys(entry, Region.of(Kind.CONTENTS, entry))
    return found


def _ends_in_far_number(line: StyledLine) -> bool:
    *title, last = line.words
    if not title or not _ONLY_PAGE.fullmatch(last.text):
        return False
    return gap(title[-1], last) > th.MIN_CONTENTS_GAP * line.size and has_letters(line.text)


def _are_page_numbers(lines: list[StyledLine]) -> bool:
    texts = (line.words[-1].text for line in lines)
    found = (("", int(t)) if t.isdecimal() and len(t) < 5 else page_number(t) for t in texts)
    numbers = [number for number in found if number]
    falls = sum(after < before for before, after in pairwise(numbers))
    return len(set(numbers)) >= th.MIN_CONTENTS_ENTRIES and falls <= len(numbers) // 10


def _wraps_into(line: StyledLine, entry: StyledLine) -> bool:
    is_long = line.ltr_box.width > th.MIN_WRAPPED_ENTRY * entry.ltr_box.width
    is_alike = line.bold == entry.bold and abs(line.size - entry.size) < 1
    starts_anew = entry.text[0].isdecimal()
    return is_long and is_alike and not starts_anew and 0 < step(line, entry) < th.MAX_GUESSED_PITCH

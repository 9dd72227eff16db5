"""Find listings by their fixed-width font or their syntax, and restore their spacing."""

import re
from collections.abc import Container, Iterator
from itertools import groupby, pairwise
from statistics import median, median_low

from msgspec.structs import replace

from analysis.layout import thresholds as th
from analysis.layout.model import Containers, Kind, Region, StyledLine, step
from analysis.text.geometry import split_runs
from ocr.page import Word

_SYNTAX = re.compile(r"[(){}\[\]=;<>_$#\\|]| --?\w|\w/\w")
_ADDRESS = re.compile(r"\W*(?:https?:|www\.|[\w.{}, -]+@)\S+(?: \S+@\S+)*")
_STATEMENT = re.compile(r"[{}]$|[)\]\w];$(?<![a-z ]{25};)|^(?:#[a-z]+ |//|[{}])|[;{}] ?//")
_COMMENT = re.compile(r"#|//|/\*|--|%")


def find_code(lines: list[StyledLine], claimed: Containers, fonts: Container[int]) -> Containers:
    found: Containers = {}
    before = None
    for is_code, group in groupby(lines, lambda e: e not in claimed and _is_fixed(e, fonts)):
        run = list(group)
        for block in split_runs(run, _is_apart) if is_code else ():
            if _is_listing(block, before):
                found |= dict.fromkeys(block, replace(Region.of(Kind.CODE, block), on_grid=True))
        before = run[-1]
    others = [line for line in lines if line not in claimed and line not in found]
    for block in _statements(others):
        found |= dict.fromkeys(block, Region.of(Kind.CODE, block))
    return found


def _statements(lines: list[StyledLine]) -> Iterator[list[StyledLine]]:
    """Listings in any other font, and in scans, are known by their braces and semicolons."""
    if sum(line.text[-1] in "{}" for line in lines) < th.MIN_BRACES:
        return
    for block in split_runs(lines, _is_apart):
        marked = [n for n, line in enumerate(block) if _STATEMENT.search(line.text)]
        for run in split_runs(marked, lambda run, n: n - run[-1] > th.MAX_UNMARKED_LINES + 1):
            listing = block[run[0] : run[-1] + 1]
            braces = sum(line.text[-1] in "{}" for line in listing)
            if braces >= th.MIN_BRACES and any(line.text[-1] == ";" for line in listing):
                yield listing


def _is_fixed(line: StyledLine, fonts: Container[int]) -> bool:
    """Whether it is in a code font, except perhaps for a line number, signs and a comment."""
    fixed = other = 0
    for word in line.words:
        if word.font in fonts:
            fixed += len(word.text)
            if _COMMENT.match(word.text) and not other:
                break
        elif any(map(str.isalpha, word.text)):
            other += len(word.text)
    return fixed > 0 and other <= th.MAX_OTHER_IN_CODE * fixed and not line.words[0].turn


def _is_apart(block: list[StyledLine], line: StyledLine) -> bool:
    return not 0 < step(block[-1], line) < th.MAX_CODE_STEP


def _is_listing(block: list[StyledLine], before: StyledLine | None) -> bool:
    """Code in a sentence, a web address and the typed entries of a form are not listings."""
    if all(_ADDRESS.fullmatch(line.text) for line in block):
        return False
    first = block[0]
    is_open = before and not before.ends_sentence and step(before, first) < th.MAX_GUESSED_PITCH
    if len(block) == 1 and is_open and before and not before.bold:
        return False
    is_introduced = before is not None and before.text.endswith(":") and len(before.words) > 2
    return is_introduced or any(_SYNTAX.search(line.text) for line in block)


def code_lines(lines: list[StyledLine], on_grid: bool) -> Iterator[str]:
    """The text of a listing with its indents, spaces and blank lines, and without line numbers."""
    rows = _without_numbers([line.words for line in lines])
    words = [word for row in rows for word in row]
    width = median(word.box.width / len(word.text) for word in words) or 1.0
    left = min(word.box.left for word in words)
    steps = [step(*pair) for pair in pairwise(lines)]
    pitch = max(median_low(steps or [1.0]), th.MIN_PITCH)
    for row, down in zip(rows, [0.0, *steps], strict=True):
        yield from [""] * (round(down / pitch) - 1)
        edges = [left, *(word.box.right for word in row)]
        gaps = ((word.box.left - edge) / width for word, edge in zip(row, edges, strict=False))
        spaces = (min(int(gap + th.CODE_SPACE_ROUNDING), th.MAX_CODE_SPACES) for gap in gaps)
        if not on_grid:
            spaces = (max(count, index > 0) for index, count in enumerate(spaces))
        yield "".join(" " * count + word.text for count, word in zip(spaces, row, strict=True))


def _without_numbers(rows: list[list[Word]]) -> list[list[Word]]:
    """Line numbers rise by one, and are set in other type than the code, unlike its own data."""
    firsts = [row[0] for row in rows]
    if len(rows) < 2 or not all(w.text.isdecimal() and len(w.text) < 5 for w in firsts):
        return rows
    rises = all(0 < int(b.text) - int(a.text) < th.MAX_CODE_STEP for a, b in pairwise(firsts))
    faces = [[(w.font, w.colour, round(w.size)) for w in row[:2]] for row in rows if row[1:]]
    is_apart = bool(faces) and all(number != code for number, code in faces)
    return [row[1:] for row in rows] if rises and is_apart else rows

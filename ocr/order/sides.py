"""Describe the text on one side of a gap: whether it makes sense alone, and what it looks like."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from ocr.order import thresholds as th
from ocr.order.blocks import FIELD
from ocr.order.fragments import Fragment, Row, into_rows
from ocr.order.gutters import continues
from ocr.page import Box

WORD = re.compile(r"[^\W\d_\U0001d400-\U0001d7ff]{3}|[\u3040-\u9fff]")
QUANTITY = re.compile(r"\W*\d[\d.,' ]*\S+|\w{3} \W?\d[\d.,' ]*")  # 310,00 EURO or USD 12.50
# No phrase ends in one of these, so they show a sentence to go on even in capitals.
_LINKING = frozenset(["the", "of", "by", "and", "or", "for", "with", "between", "your", "our"])
_TOWN = re.compile(
    r"^(?:[A-Z]{1,2}-)?(?:\d{3} ?\d{1,3}|\d\d-\d{3}|\d{4} ?[A-Z]{2}) [A-ZÀ-Ý][^\d,]{2,30}(?:$|,)"
    r"|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b|\b[A-Z]{2},? \d{5}\b|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
)
_STREET = re.compile(
    r"(?i)(?P<street>^\d+\w?,? .*"
    r"\b(?:str?|street|rd|road|ave|avenue|lane|drive|way|blvd|rue|chemin)\b"
    r"|(?:stra(?:ß|ss)e|str\.|weg|platz|allee|gatan|straat) \d)|(?P<box>^P\.? ?O\.? Box \d)"
)
_ADDRESSEE = re.compile(
    r"(?i)(?:(?:bill|ship|sold|invoice|deliver|remit)(?:p?ed)? (?:to|from)"
    r"|(?:billing|shipping|delivery) address|(?:rechnungs|liefer)(?:adresse|anschrift))[ :]*"
)

_edges = attrgetter("left", "top", "right", "bottom")  # much faster than making a `Box` of each


class Side(NamedTuple):
    """The lines on one side of a gap."""

    lines: list[Row]
    box: Box

    @classmethod
    def of(cls, fragments: list[Fragment]) -> "Side":
        lefts, tops, rights, bottoms = zip(*map(_edges, fragments), strict=True)
        return cls(into_rows(fragments), Box(min(lefts), min(tops), max(rights), max(bottoms)))

    @property
    def texts(self) -> list[str]:
        return [" ".join([fragment.text for fragment in line]) for line in self.lines]

    @property
    def is_scanned(self) -> bool:
        return self.lines[0][0].words[0].scanned

    @property
    def has_rows(self) -> bool:
        """Whether most lines have several parts, such as a label and its value."""
        return 2 * sum(len(line) > 1 for line in self.lines) > len(self.lines)

    @property
    def has_cells(self) -> bool:
        return sum(map(len, self.lines)) > th.MAX_LINE_PARTS * len(self.lines)


def stands_alone(side: Side) -> bool:
    """Whether it is more than the labels, or the values, of the other side."""
    lines = [line for line in side.lines if line[0].text.strip("_")]  # typed rules do not count
    texts = ([fragment.text for fragment in line[:2]] for line in lines)
    worded = sum(any(WORD.search(t) and not QUANTITY.fullmatch(t) for t in line) for line in texts)
    labels = sum(line[-1].text.endswith(":") for line in side.lines)
    return worded >= th.MIN_WORDED_LINES * len(lines) and 2 * labels < len(lines)


def flows(side: Side) -> bool:
    """Whether its sentences run on from line to line."""
    run_on = sum(
        line[-1].word_count() > 1
        and bool(WORD.search(line[-1].text))
        and (continues(line[-1], following[0]) or line[-1].words[-1].text.lower() in _LINKING)
        for line, following in pairwise(side.lines)
    )
    return run_on > 0 and run_on >= th.MIN_BLOCK_FLOW * (len(side.lines) - 1)


def has_fields(side: Side) -> bool:
    """Whether most lines hold a label with a colon and its value."""
    return 2 * sum(bool(FIELD.match(text)) for text in side.texts) >= len(side.lines)


def field_labels(side: Side) -> set[str]:
    """The labels of the lines that are one label with a colon and its value."""
    return {text.partition(":")[0].strip() for text in side.texts if FIELD.match(text)}


def has_own_labels(side: Side) -> bool:
    """Whether its lines are by turns a label and, in another type, the value under it."""
    if len(side.lines) % 2 or any(len(line) > 1 for line in side.lines):
        return False
    words = [line[0].words[0] for line in side.lines]
    labels, values = ({(w.font, round(w.size)) for w in words[start::2]} for start in (0, 1))
    is_worded = all(WORD.search(line[0].text) for line in side.lines[::2])
    return is_worded and not words[0].scanned and len(labels) == 1 and labels.isdisjoint(values)


def is_headed_block(side: Side) -> bool:
    """Whether its first line is a label with a colon, and the lines under it are the value."""
    label, *rest = side.texts
    is_plain = not side.has_rows and not any(":" in text for text in rest)
    return label.endswith(":") and bool(rest) and is_plain


def are_details(side: Side) -> bool:
    """Whether most lines are a label and its value, and no label comes twice."""
    labels = [
        line[0].text
        for line in side.lines
        if FIELD.match(line[0].text) or (len(line) == 2 and line[0].word_count())
    ]
    return len(set(labels)) == len(labels) >= max(2, len(side.lines) / 2)


def is_address(side: Side) -> bool:
    if sum(map(len, side.lines)) > len(side.lines) + 1:
        return False
    return are_address_lines(side.texts)


def are_address_lines(texts: list[str]) -> bool:
    """Whether these few lines are headed as an address, or name one street, box or town."""
    if len(texts) > th.MAX_ADDRESS_ROWS:
        return False
    if len(texts) > 2 and _ADDRESSEE.fullmatch(texts[0]):
        return True
    return max(Counter(filter(None, map(_address_part, texts))).values(), default=0) == 1


def _address_part(text: str) -> str | None:
    if street := _STREET.search(text):
        return street.lastgroup
    # A house number and a street can look like a postcode and a town, so each form counts apart.
    town = _TOWN.search(text)
    return town and ("town last" if town.start() else "postcode first")


def drift_apart(left: Side, right: Side, unit: float) -> bool:
    """Whether most lines miss those of the other side, and not all by the same distance."""
    offsets = baseline_offsets(left, right, unit)
    missed = [offset for offset in offsets if offset]
    if len(missed) < 2 or 2 * len(missed) < len(offsets):
        return False
    is_far = right.box.left - left.box.right > th.FAR_APART * unit
    drifts = max(offsets) - min(offsets) > 2 * _tolerance(left, unit)
    return drifts and (is_far or len(missed) >= th.MIN_DRIFTING_LINES)


def baseline_offsets(left: Side, right: Side, unit: float) -> list[float]:
    """How far each line of the shorter side is from the nearest line of the other.

    It is zero for a line that is aligned with one, or centred between two as a table's cell may be.
    """
    fewer, more = sorted((left.lines, right.lines), key=len)
    others = sorted((line[0] for line in more), key=lambda fragment: fragment.middle)
    middles, tolerance, offsets = [each.middle for each in others], _tolerance(left, unit), []
    for own, *_ in fewer:
        index = bisect_left(middles, own.middle)
        near = others[max(index - 1, 0) : index + 1]
        nearest = min(near, key=lambda other: abs(other.middle - own.middle))
        if abs(offset := nearest.middle - own.middle) > unit:
            continue
        centred = sum(other.middle for other in near) / len(near) - own.middle
        misses = min(
            map(abs, (offset, centred, nearest.top - own.top, nearest.bottom - own.bottom))
        )
        offsets.append(offset if misses > tolerance else 0.0)
    return offsets


def _tolerance(side: Side, unit: float) -> float:
    scanned = side.lines[0][0].words[0].scanned
    return (th.SAME_SCANNED_BASELINE if scanned else th.SAME_BASELINE) * unit

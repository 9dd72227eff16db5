"""Decide which amount a label stands for, where other figures come first in its row."""

import re
from collections.abc import Iterator
from itertools import pairwise

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.neighbours import Neighbours
from analysis.forms.segments import Segment
from analysis.text import patterns
from analysis.text.numbers import Notation, read_number

_LINE_NUMBER = re.compile(r"(\d{1,2})([a-wz]?)")
_BASE = re.compile(r"(?i)bas[ei]|assiette|taxable|\b(?:net|netto|ht|excl|incl|inkl)\b")
_RATE = re.compile(r"(\d{1,2}(?:[.,]\d{1,3})?) ?%")


def mark_numbered_lines(segments: list[Segment], near: Neighbours) -> None:
    """On a tax form, tie each label to the amount after the repeated number of its line."""
    prices = [segment for segment in segments if patterns.is_amount(segment.text)]
    numbered = [
        (label, number, price)
        for price in prices
        if (number := near.before(price.box)) and _LINE_NUMBER.fullmatch(number.text)
        if (label := near.before(number.box)) and len(label.text) > len(number.text) + 2
        if patterns.has_letters(label.text) and _repeats(number, label, near)
    ]
    if len({number.text for _, number, _ in numbered}) < th.MIN_NUMBERED_LINES:
        return
    edges = {round(price.box.right) for *_, price in numbered}
    for price in prices:
        if not any(abs(price.box.right - edge) < price.size for edge in edges):
            continue
        label = near.before(price.box)
        if label and _LINE_NUMBER.fullmatch(label.text):
            label.taken = True
            label = near.before(label.box)
        if label and patterns.has_letters(label.text):
            label.amount, label.in_record, label.in_table = price, False, False


def _repeats(number: Segment, label: Segment, near: Neighbours) -> bool:
    """Whether the number, or its letter, also stands at the start of the label."""
    before = near.before(label.box)
    starts = {label.words[0].text.rstrip("."), before.text.rstrip(".") if before else ""}
    return number.text in starts or (number.text[-1].isalpha() and number.text[-1] in starts)


def amounts_after(key: Segment, near: Neighbours) -> Iterator[Segment]:
    """The unbroken run of amounts that follows a key in its row."""
    following = near.after(key.box)
    while following and patterns.is_price(following.text):
        yield following
        following = near.after(following.box)


def tax_amount(key: Segment, near: Neighbours) -> Segment | None:
    """In a row such as "VAT 20%  50.00  10.00", the amount that is that share of another."""
    if not (rate := _RATE.search(key.text)) or _BASE.search(key.text):
        return None
    share = float(rate[1].replace(",", ".")) / 100
    numbers = ((each, read_number(each.text, Notation())) for each in amounts_after(key, near))
    values = [(each, number.value) for each, number in numbers if number]
    for pair in pairwise(values):
        for (_, base), (tax, value) in pair, pair[::-1]:
            if base and abs(base * share - value) < th.TAX_ROUNDING:
                return tax
    return None


def is_doubtful(key: Segment, value: Segment, near: Neighbours) -> bool:
    """Whether the row has further amounts to choose from, or a sum's value looks like a code."""
    if key.amount is value:
        return False
    if vocabulary.is_total(key.text) and value.text.isdecimal() and len(value.text) > 4:
        return True
    rivals = {each.text for each in amounts_after(key, near)}
    return len(rivals) > 1 and value.text in rivals

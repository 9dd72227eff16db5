"""Decide which amount a label stands for, where other figures come first in its row."""

import re
from collections.abc import Iterator
from itertools import pairwise

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.neighbours import Neighbours, aligned
from analysis.forms.segments import Segment
from analysis.text import patterns
from analysis.text.numbers import Notation, read_number

_LINE_NUMBER = re.compile(r"(\d{1,2})([a-wz]?)\.?")
_BASE = re.compile(r"(?i)bas[ei]|assiette|taxable|\b(?:net|netto|ht|excl|incl|inkl)\b")
_RATE = re.compile(r"(\d{1,2}(?:[.,]\d{1,3})?) ?%")


def mark_numbered_lines(segments: list[Segment], near: Neighbours) -> None:
    """On a tax form, tie each label to the amount after the repeated number of its line.

    That number is neither a key nor a value, even where the place for the amount is empty.
    """
    numbers = [each for each in segments if _LINE_NUMBER.fullmatch(each.text)]
    labelled = [(number, label) for number in numbers if (label := _label_before(number, near))]
    repeated = [number for number, label in labelled if _repeats(number, label[0], near)]
    if len({number.text for number in repeated}) < th.MIN_NUMBERED_LINES:
        return
    edges = set()
    for number, label in labelled:
        if number in repeated or any(aligned(number, other) for other in repeated):
            number.taken = True
            amount = near.after(number.box)
            is_filled = amount and patterns.is_amount(amount.text) and amount not in repeated
            _mark_line(label, amount if is_filled else None, near)
            if amount and is_filled:
                edges.add(round(amount.box.right))
    for amount in segments:  # OCR may have lost the number, or misread it
        is_flush = any(abs(amount.box.right - edge) < amount.size for edge in edges)
        if is_flush and not amount.taken and patterns.is_amount(amount.text):
            before = near.before(amount.box)
            if before and not before.taken and (label := _label_before(amount, near)):
                _mark_line(label, amount, near)


def _mark_line(pieces: list[Segment], amount: Segment | None, near: Neighbours) -> None:
    """Make one label of the pieces up to the leader. What is typed over the leader is a note."""
    end = next((index for index, each in enumerate(pieces) if each.leader), len(pieces) - 1)
    label = pieces[end]
    label.is_numbered_line, label.amount, label.lead = True, label.amount or amount, pieces[:end]
    label.in_record = label.in_table = label.in_prose = False
    for piece in pieces:
        piece.taken = piece is not label
    if (start := near.before(pieces[0].box)) and _LINE_NUMBER.fullmatch(start.text):
        earlier = near.before(start.box)  # after a number, it is the amount of the line before
        start.taken |= not (earlier and _LINE_NUMBER.fullmatch(earlier.text))


def _label_before(segment: Segment, near: Neighbours) -> list[Segment]:
    """The text before it in its row, past an arrow, which a symbol font may give as a letter."""
    piece = near.before(segment.box)
    if piece and len(piece.text) < th.MIN_PROMPT_LENGTH and not _LINE_NUMBER.fullmatch(piece.text):
        piece = near.before(piece.box)
    if not (piece and len(piece.text) > 3 and patterns.has_letters(piece.text)):
        return []
    pieces = [piece]
    while (earlier := near.before(pieces[0].box)) and _is_label_piece(earlier, pieces[0]):
        pieces.insert(0, earlier)
    return pieces


def _is_label_piece(piece: Segment, following: Segment) -> bool:
    is_close = piece.leader or following.box.left - piece.box.right < piece.size
    is_words = len(piece.text) >= th.MIN_PROMPT_LENGTH and not _LINE_NUMBER.fullmatch(piece.text)
    is_before = piece.box.left < following.box.left
    return bool(is_close and is_before) and is_words and patterns.has_letters(piece.text)


def _repeats(number: Segment, label: Segment, near: Neighbours) -> bool:
    """Whether the number, or its letter, also stands at the start of the label."""
    if label.has_colon:
        return False  # the number before it is another key's value
    if not label.leader and number.box.left - label.box.right < th.MAX_SPACE * label.size:
        return False  # it is part of a name, such as "Item 2"
    before = near.before(label.box)
    starts = {label.words[0].text.rstrip("."), before.text.rstrip(".") if before else ""}
    text = number.text.rstrip(".")
    return text in starts or (text[-1].isalpha() and text[-1] in starts)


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
    """Whether the row has further amounts to choose from, or a sum is a code or a count."""
    if key.amount is value and not key.in_table:
        return False
    if vocabulary.is_total(key.text) and value.text.isdecimal():
        return len(value.text) > 4 or any(amounts_after(value, near))
    rivals = {each.text for each in amounts_after(key, near)}
    return len(rivals) > 1 and value.text in rivals

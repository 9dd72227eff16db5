"""Propose texts for a number from evidence that the recognisers do not use.

A proposal never replaces a reading outright. It raises the score of the candidates that it
supports, and lowers the confidence of a word that is read otherwise.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from ocr.scan import thresholds as th
from ocr.scan.columns import AMOUNT, Columns
from ocr.scan.hypotheses import WordHypothesis
from ocr.scan.regions import LineImage
from ocr.scan.shapes import Punctuation, punctuation

ALPHANUMERIC = re.compile(r"[^\W_]")
# Letters where only a digit or a currency sign makes sense: 35.0O, RMO.28, O455, S2.00.
LOOKALIKES = (
    (re.compile(r"(?<![^\W\d])(?=[OoIl.,/-]*\d)[\dOoIl.,/-]{4,}(?![^\W\d])"), "OoIl", "0011"),
    (re.compile(r"(?<!\bN)[Oo](?=[.,]\d\d\b)"), "Oo", "00"),
    (re.compile(r"(?:\b|(?<=\bUS))S(?=\d+[.,]\d{2,3}\b)"), "S", "$"),
    (re.compile(r"(?<!\$)\$(?=\$\d)"), "$", "S"),  # Singapore's S$
    (re.compile(r"(?<=\d)\$(?=\d\d)"), "$", "5"),
    (re.compile(r"(?<=\d)0(?=Z\b)|(?<=\d/)1(?=b\b)"), "01", "Ol"),  # the units oz and lb
    (re.compile(r"(?<=\d[cdm])1$"), "1", "l"),  # cl, dl and ml
)
FIXED_FORMS = (re.compile(r"\b[S5]th\b"), "5th"), (re.compile(r"\(/\)"), "(1)")  # (1) in italics
# Other characters for an l or an o, in a word of small letters: bi1l, Tota], c0st.
IN_WORD = re.compile(r"[A-Za-z](?=.*[a-z])[a-z10\]|]{3,}(?!\w)")
AS_LETTERS = str.maketrans("10]|", "loll")
CENTS = re.compile(r"(\d{1,3})[.,](\d\d)")
THREE_DECIMALS = re.compile(r"(\D?\d+[.,]\d\d)\d")
LOST_CENTS = re.compile(r"(\D{0,4}[1-9]\d{0,2}(?:([.,])\d{3})+)(\d\d\D{0,3})")  # 2,65880
LIKE_DOLLARS = re.compile(r"[-(]?S\d{1,3}([.,]\d{2,3})+\)?")
NO_AMOUNT = re.compile(r"(?<=[$€£])[Oo]\b")
NUMERO = re.compile(r"N[29](0\d[\d/-]+)")  # the º of Nº read as a digit
PAGE_COUNT = re.compile(r"(\d{1,3}) ?[0o]f ?(\d{1,3})")
MIXED_GROUPS = re.compile(r"(?<![\d.,])(\d{1,3})([.,])(\d{3})\2(\d\d)(?![\d.,])")  # 1.234.56


class Proposal(NamedTuple):
    text: str
    weight: float  # the log-likelihood that it adds
    is_exact: bool = False  # otherwise it is about the separators and signs only

    def supports(self, text: str) -> bool:
        if self.is_exact:
            return text == self.text
        return ALPHANUMERIC.sub("0", text) == ALPHANUMERIC.sub("0", self.text)


def proposals(
    word: WordHypothesis, line: LineImage, lexicon: Container[str], columns: Columns
) -> list[Proposal]:
    """What the ink, the column and the form of a word with a digit say that it should be."""
    found = list(_by_form(word.text, lexicon))
    if columns.has_dollars and LIKE_DOLLARS.fullmatch(word.text):
        found.append(Proposal(word.text.replace("S", "$", 1), th.INK_WEIGHT, is_exact=True))
    if price := THREE_DECIMALS.fullmatch(word.text):
        coded = (price[1] + code for code in columns.tax_codes(word, line))
        found += [Proposal(text, th.LOST_POINT_WEIGHT, is_exact=True) for text in coded]
    # A faded comma looks like a point, and before two decimals either gives the same value.
    if (cents := CENTS.fullmatch(word.text)) and columns.has_decimal_commas(word, line):
        return [*found, Proposal(",".join(cents.groups()), th.LOST_POINT_WEIGHT)]
    ink = punctuation(word, line)
    if ink and (ink.text != word.text or (ink.is_seen and not (ink.gaps or ink.text.isalnum()))):
        is_clear = line.height >= th.MIN_CLEAR_HEIGHT
        found.append(Proposal(ink.text, th.INK_WEIGHT if is_clear else th.BLURRED_INK_WEIGHT))
        if ink.is_seen and is_clear and not ink.gaps:
            return found
    return [*found, *_by_column(word, line, ink, columns)]


def _by_form(text: str, lexicon: Container[str]) -> Iterator[Proposal]:
    number = text
    for pattern, letters, digits in LOOKALIKES:
        for match in pattern.finditer(number):
            fixed = match[0].translate(str.maketrans(letters, digits))
            number = number[: match.start()] + fixed + number[match.end() :]
    if number != text:
        yield Proposal(number, th.FORM_WEIGHT, is_exact=True)
    if (inside := IN_WORD.match(text)) and (letters := inside[0].translate(AS_LETTERS)) in lexicon:
        yield Proposal(letters + text[inside.end() :], th.FORM_WEIGHT, is_exact=True)
    for pattern, meant in FIXED_FORMS:
        if pattern.search(text):
            yield Proposal(pattern.sub(meant, text), th.INK_WEIGHT, is_exact=True)
    if NO_AMOUNT.search(text):
        yield Proposal(NO_AMOUNT.sub("0", text), th.LOST_POINT_WEIGHT, is_exact=True)
    if numbered := NUMERO.fullmatch(text):
        yield Proposal(f"Nº {numbered[1]}", th.INK_WEIGHT, is_exact=True)
    if counted := PAGE_COUNT.fullmatch(text):
        yield Proposal(" of ".join(counted.groups()), th.LOST_POINT_WEIGHT, is_exact=True)
    if MIXED_GROUPS.search(text):
        for form in r"\1,\3.\4", r"\1.\3,\4":
            yield Proposal(MIXED_GROUPS.sub(form, text), th.FORM_WEIGHT)


def _by_column(
    word: WordHypothesis, line: LineImage, ink: Punctuation | None, columns: Columns
) -> Iterator[Proposal]:
    """The word with its column's separator, in place of the other one or of an empty gap."""
    if grouped := LOST_CENTS.fullmatch(word.text):
        mark = columns.expected(word, line, 2, on_page=False)
        if mark not in ("", grouped[2]):
            yield Proposal(grouped[1] + mark + grouped[3], th.LOST_POINT_WEIGHT)
    if not (match := AMOUNT.fullmatch(text := word.text)):
        return
    end = len(text.rstrip(re.sub(r"\d", "", text)))  # where the digits end
    after = len(re.sub(r"[.,: -]", "", text[end:]))
    lost = [count - after for count in (ink.gaps if ink else []) if count - after in (1, 2)]
    lost = [digits for digits in lost if columns.expected(word, line, digits)]
    if lost and len(match[2] or "123") == 3 and text[end - lost[0] - 1 : end].isdigit():
        start = stop = end - lost[0]
    elif match[1]:
        start, stop = match.span(1)
    else:
        # Where the ink cannot be measured, a whole number among decimals may have lost its mark.
        for digits in () if ink else (1, 2):
            is_long = end > digits and text[end - digits - 1 : end].isdecimal()
            if is_long and (separator := columns.expected(word, line, digits, on_page=False)):
                yield Proposal(
                    text[: end - digits] + separator + text[end - digits :], th.FORM_WEIGHT
                )
        return
    is_lost = not text[start:stop].strip()
    if separator := columns.expected(word, line, end - stop):
        is_certain = is_lost and columns.expected(word, line, end - stop, on_page=False)
        weight = th.LOST_POINT_WEIGHT if is_certain else th.COLUMN_WEIGHT
        yield Proposal(text[:start] + separator + text[stop:], weight)

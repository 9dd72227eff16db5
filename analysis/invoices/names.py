"""Find what could be the name of a party, the label that it stands under, and its address."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from analysis.invoices import thresholds as th
from analysis.invoices.folding import bare
from analysis.invoices.rows import Row, Span
from analysis.invoices.terms import concepts_of

Party = Literal["supplier", "buyer", "ship_to"]
Blocks = dict[Span, tuple[Party, Span]]  # by phrase: the party that it is about, and the label

NAME_WORDS = {"unknown", "misread", "legal_form", "business"}
POSTCODE = re.compile(
    r"\b\d{4,5} [^\W\d]{2}|[^\W\d],? \d{5,6}\b"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\b|\b\d\d-\d{3} \w"
)
_PARTIES = {"supplier", "buyer", "ship_to"}
_IN_LABELS = _PARTIES | {"customer", "address", "name", "description", "invoice", "to", "on"}
_IN_LABELS |= {"filler", "greeting", "salutation", "unknown", "misread"}
_NOT_IN_NAMES = {"invoice", "receipt", "credit", "date", "tax_id", "contact", "page", "total"}
_NOT_IN_NAMES |= {"number"}
_NOT_IN_ADDRESSES = {"contact", "tax_id", "related", "invoice", "date", "bank"}
_FROM = ("de", "von", "van", "da")  # which are labels only before a colon
_SEGMENT = re.compile(r"(?:(?! [-–|•·●∙▪/] |, (?!(?i:inc|llc|ltd|s\.? ?[al]))|[|•·●∙▪:\t]).)+")
_GREETING = re.compile(
    r"(?i)\W*(?:welcome to|(?:thanks|thank you|tq) for \w+(?: at| with)?|willkommen (?:bei|im)"
    r"|bienvenue (?:chez|à)|bienvenidos? a|welkom bij|(?:your )?(?:receipt|invoice) from)"
    r" (?=\w)(?!us\b)"
)
_SPEECH = re.compile(
    r"(?i)\b(?:we|us|our|you|your|please|win|wir|uns|sie|ihre?n?|nous|vous|votre|usted|wij|uw)\b"
)
_REGISTRATION = re.compile(r"(?i) ?\(?(?:Co\.? ?(?:No|Reg)\W*)?[A-Z]{0,2}\d{5,}-?\w?\)?$| #\d+$")


class Name(NamedTuple):
    span: Span
    party: Party | None  # what a label says that it is
    label: Span | None
    distance: int  # how many names stand between it and that label


def find_names(rows: list[Row]) -> tuple[list[Name], Blocks]:
    # A message may have been forwarded, so its header does not name the parties.
    segments = [segment for row in rows if not row.is_mail_header for segment in _segments(row)]
    blocks: Blocks = {}
    for label in segments:
        if party := party_of(label):
            blocks |= dict.fromkeys(_block(label), (party, label))
    names: list[Name] = []
    for span in map(_trimmed, segments):
        if _could_be_name(span) and not _has_colon(span):
            party, heading = blocks.get(span.phrase, (None, None))
            distance = sum(name.label == heading for name in names) if heading else 0
            names.append(Name(span, party, heading, distance))
    return names, blocks


def party_of(label: Span) -> Party | None:
    """The party that a phrase announces, if it is such a label and nothing more."""
    concepts = label.concepts
    if concepts - _IN_LABELS or label.unknown_words > 1 or label.has_digit:
        return None
    is_guess = "misread" in concepts and (label.unknown_words or len(label.terms) == 1)
    if is_guess and not _has_colon(label):
        return None
    if "ship_to" in concepts:
        return "ship_to"
    if "supplier" in concepts or (_has_colon(label) and label.text.lower() in _FROM):
        return "supplier"
    is_tax_code = label.row.concepts & {"tax", "rate"}  # as in "A: VAT 7%"
    is_word = len(label.text) > 1 or (_has_colon(label) and not is_tax_code)
    is_to = "to" in concepts and len(label.terms) == 1 and is_word
    is_to = is_to or ("salutation" in concepts and label.row.text[label.end :].lstrip()[:1] == ":")
    is_customer = "customer" in concepts and not concepts & {"greeting", "unknown"}
    return "buyer" if "buyer" in concepts or is_to or is_customer else None


def has_legal_form(span: Span) -> bool:
    """At the end of the name, or before one more word if it is too long to be chance."""
    later = span.terms[1:]
    ends = later[-1:] + [term for term in later[-2:-1] if term.end - term.start > 2]
    return any("legal_form" in term.concepts for term in ends) and not POSTCODE.search(span.text)


def is_sentence(span: Span) -> bool:
    """Whether it speaks to the reader, as a slogan or an invitation to a survey does."""
    words = span.text.split()
    if has_legal_form(span) or len(words) < 2:
        return False
    lower = [word for word in words if word.islower() and len(word) > 3]
    if (
        lower
        and words[-1] == lower[-1]
        and words[-1].rstrip('"”®™').endswith((".", "!"))
        and not span.has_digit
    ):
        return True
    is_speech = _SPEECH.search(span.text) or all(word.islower() for word in words[1:])
    is_prose = (is_speech and "business" not in span.concepts) or 2 * len(lower) >= len(words)
    return len(words) >= th.MIN_SENTENCE_WORDS and bool(is_prose)


def is_address(span: Span) -> bool:
    is_street = "street" in span.concepts and span.phrase.has_digit
    return is_street or bool(POSTCODE.search(span.text))


def lines_below(span: Span, count: int = th.MAX_BLOCK_ROWS) -> list[Span]:
    return list(span.in_column(span.row.downwards(count)))


def whole_name(span: Span, text: str) -> list[Span]:
    """A name with its other line, where it is too long for one. `text` is the document's, bare."""
    if span != span.phrase:
        return [span]
    above = next(span.in_column(span.row.upwards(1), th.MAX_CELL_GAP), None)
    below = next(span.in_column(span.row.downwards(1), th.MAX_CELL_GAP), None)
    if above and _continues(above, span, text):
        return [above, span]
    return [span, below] if below and _continues(span, below, text) else [span]


def address_after(name: Span) -> list[Span]:
    """What follows a name, in its row or under it, up to the line with the postcode."""
    lines = [each for each in _segments(name.row) if name.end <= each.start < name.phrase.end]
    if not any(map(is_address, lines)):
        lines = list(_unlabelled(lines_below(name, 2 * th.MAX_BLOCK_ROWS)))
    lines = [line for line in lines if line.terms and len(line.text) > 3]
    lines = [line for line in lines if is_address(line) or not line.concepts & _NOT_IN_ADDRESSES]
    del lines[th.MAX_ADDRESS_LINES :]
    postcodes = [index for index, line in enumerate(lines) if POSTCODE.search(line.text)]
    parts = [index for index, line in enumerate(lines) if is_address(line)]
    # In the first of several lines, what looks like a postcode is the number of the house.
    last = next((at for at in postcodes if at or len(parts) == 1), max(parts, default=-1))
    return list(takewhile(lambda line: "contact" not in line.concepts, lines[: last + 1]))


def _unlabelled(phrases: list[Span]) -> Iterator[Span]:
    """The lines that have no label, or the label "Address:", which is cut off."""
    for phrase in phrases:
        start = phrase.row.text.rfind(":", phrase.start, phrase.end) + 1
        if not start or "address" in phrase.concepts:
            yield Span(phrase.row, start or phrase.start, phrase.end).stripped(" ,")


def _has_colon(span: Span) -> bool:
    return span.row.text[span.end :].lstrip(" ").startswith(":")


def _segments(row: Row) -> list[Span]:
    """The phrases, cut at bullets, commas and colons, and around a name that runs into more."""
    spans = []
    for span in row.find(_SEGMENT):
        start = _end_of_label(span)
        cuts = span.start, start, _end_of_company(Span(row, start, span.end)), span.end
        spans += [Span(row, *ends).stripped(" *-–=~_,/") for ends in pairwise(cuts)]
    return [span for span in spans if span.end > span.start]


def _end_of_label(span: Span) -> int:
    """Where a label ends that needs no colon, such as "Sold by", or "Client" before a firm."""
    if len(span.terms) < 2:
        return span.start
    first = span.terms[0]
    is_phrase = first.concepts & _PARTIES and " " in span.row.text[first.start : first.end]
    is_before_firm = first.concepts == {"customer"} and has_legal_form(
        Span(span.row, first.end, span.end)
    )
    return first.end if is_phrase or is_before_firm else span.start


def _end_of_company(span: Span) -> int:
    """Where a legal form ends, if an address or a description of the business runs on after it."""
    text = span.row.text
    forms = [t for t in span.terms[1:] if "legal_form" in t.concepts and t.end - t.start > 1]
    if not forms or Span(span.row, span.start, forms[-1].end).has_digit:
        return span.end
    start, end, _ = forms[-1]
    is_state = POSTCODE.search(text, end - 4, end + 8)  # as in "Denver CO 80202"
    is_form = end - start > 2 and text[start].isupper()
    is_described = is_form and len(Span(span.row, end, span.end).terms) >= th.MIN_SENTENCE_WORDS
    runs_on = re.search(r"[\d@]", text[end : span.end]) or is_described
    return min(end + text.startswith(".", end), span.end) if runs_on and not is_state else span.end


def _block(label: Span) -> list[Span]:
    """The phrases that stand beside or under a label such as "Bill to"."""
    row, phrase = label.row, label.phrase
    first = next(label.in_column(row.downwards(th.MAX_BLOCK_ROWS), th.MAX_FIRST_LINE_GAP), None)
    is_next = first is not None and first.row is row.below
    below = [first, *lines_below(first)] if first else []
    members = [phrase] if phrase.end > label.end + 2 else []
    if not members and (beside := _value_beside(label)):
        if not beside.terms:
            return []  # the customer's number
        has_address = any(map(is_address, lines_below(beside, th.MAX_ROWS_TO_LABEL)))
        is_label = first and first.concepts & _NOT_IN_NAMES and not first.has_digit
        is_listed = (
            not first or is_label or first.text.endswith(":") or (has_address and not is_next)
        )
        if is_listed or ":" in phrase.text or beside.text.startswith(":"):
            members, below = [beside, *lines_below(beside)], below if is_next else []
    for line in below:
        members.append(line)
        if line.text.endswith(":"):  # "Name:", with its value further right
            members += [each for each in line.row.phrases if each.start > line.start][:1]
    return members


def _value_beside(label: Span) -> Span | None:
    beside = next((each for each in label.row.phrases if each.start > label.end), None)
    if not beside or party_of(beside) or beside.concepts & _NOT_IN_NAMES:
        return None
    is_near = beside.box.left - label.box.right < th.MAX_VALUE_GAP * label.box.height
    return beside if is_near else None


def _trimmed(span: Span) -> Span:
    """Without a greeting before it or a registration or branch number after it."""
    row = span.row
    greeting = _GREETING.match(row.text, span.start, span.end)
    number = _REGISTRATION.search(row.text, span.start, span.end)
    start = greeting.end() if greeting else span.start
    end = max(start, number.start() if number else span.end)
    # A till prints a name in letters so wide that its spaces look like gaps.
    if row.is_scanned and len(row.phrases) == 2 and Span(row, start, end) == row.phrases[0]:
        rest = row.phrases[1]
        is_near = -rest.box.x_overlap(span.box) < th.MAX_NAME_GAP * span.box.height
        end = rest.end if is_near and rest.concepts <= NAME_WORDS and not rest.has_digit else end
    return Span(row, start, end)


def _could_be_name(span: Span) -> bool:
    text, concepts = span.text, span.concepts
    letters = sum(map(str.isalpha, text))
    if letters < 2 or 2 * letters < len(text) or len(span.terms) > th.MAX_NAME_WORDS:
        return False
    if concepts == {"legal_form"} or text.lower().startswith("c/o"):
        return False
    if has_legal_form(span):
        is_street = "street" in span.terms[0].concepts and span.has_digit
        return not (is_street or concepts & {"tax_id", "total"})
    exact = concepts_of(term for term in span.terms if "misread" not in term.concepts)
    is_datum = "@" in text.replace(" @ ", "") or (span.row.dates and span.has_digit)
    is_other = is_datum or exact & _NOT_IN_NAMES or is_address(span) or party_of(span)
    return bool(concepts & NAME_WORDS and not is_other)


def _continues(upper: Span, lower: Span, text: str) -> bool:
    if has_legal_form(upper) or upper.has_digit or lower.has_digit or not _could_be_name(upper):
        return False
    if (rest := lower.concepts - {"filler"}) and rest <= {"legal_form", "business"}:
        return True
    if bare(upper.words[0].text) in bare(lower.text):
        return False  # a logo over the name
    last, first = upper.words[-1], lower.words[0]
    difference = abs(last.size - first.size) / (max(last.size, first.size) or 1)
    is_alike = difference < th.MAX_SIZE_DIFFERENCE and last.bold == first.bold
    if is_alike and upper.text.endswith(("&", "-")):
        return True
    is_repeated = text.count(bare(upper.text) + bare(first.text)) > 1
    is_sure = (is_alike and not last.scanned) or (
        is_repeated and difference < th.MAX_LOGO_DIFFERENCE
    )
    return is_sure and has_legal_form(lower)

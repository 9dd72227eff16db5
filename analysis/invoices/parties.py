"""Find the supplier and the buyer, and the supplier's address, tax number and IBAN."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from statistics import median
from typing import Literal, NamedTuple

from analysis.invoices import thresholds as th
from analysis.invoices.folding import bare
from analysis.invoices.identifiers import VAT_COUNTRIES, compact, is_valid_iban, is_valid_vat_number
from analysis.invoices.record import Fields
from analysis.invoices.rows import Row, Span, joined_value
from analysis.invoices.terms import concepts_of

Party = Literal["supplier", "buyer", "ship_to"]

_SEGMENT = re.compile(r"(?:(?! [-–|•·●∙▪/] |, (?!(?i:inc|llc|ltd|s\.? ?[al]))|[|•·●∙▪:\t]).)+")
_GREETING = re.compile(
    r"(?i)\W*(?:welcome to|thank(?:s| you) for \w+(?: at| with)?|willkommen (?:bei|im)|bienvenue"
    r" (?:chez|à)|bienvenidos? a|welkom bij|c/o) (?=[A-Z])(?!us\b)"
)
_REGISTRATION = re.compile(
    r" ?\(?(?:Co\.? ?(?:No|Reg)\W*)?[A-Z]{0,2}\d{5,}-?\w?\)?$", re.IGNORECASE
)
_POSTCODE = re.compile(
    r"\b\d{4,5} [^\W\d]{2}|[^\W\d],? \d{5,6}\b"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\b|\b\d\d-\d{3} \w"
)
_DOMAIN = re.compile(r"(@|www\.|https?://(?!www))([\w-]{3,})\.[a-z]", re.IGNORECASE)
_IBAN = re.compile(r"\b(?=([A-Z]{2} ?[\dO]{2}(?:[ \u00a0\t-]{0,2}[A-Z\d]){11,32}))")
_VAT_NUMBER = re.compile(
    rf"\b(?:{VAT_COUNTRIES})[ -]?[A-Z]?[ -]?\d(?:[ .\u00a0]?\d){{6,11}}"
    r"(?:[ .]?B[ .]?\d\d|[A-Z]{1,2})?\b"
)
_TAX_NUMBER = re.compile(r"\b[A-Z]{0,4}-?\d(?:[A-Z\d./-]|[ \u00a0](?=\d)){5,20}[A-Z\d]\b")
_LABEL_WORDS = {
    "misread",
    "filler",
    "number",
    "address",
    "name",
    "description",
    "greeting",
    "invoice",
    "to",
}
_NAME_WORDS = {"unknown", "misread", "legal_form", "business"}
_NOT_IN_NAMES = {
    "invoice",
    "receipt",
    "credit",
    "date",
    "tax_id",
    "contact",
    "page",
    "total",
    "number",
}


class Name(NamedTuple):
    span: Span
    party: Party | None  # what a label says that it is
    label: Span | None
    distance: int  # how many names stand between it and that label


def read_parties(rows: list[Row], is_receipt: bool) -> Fields:
    first_page = [row for row in rows if row.page is rows[0].page]
    blocks = _labelled_blocks(first_page)
    names = _names(first_page, blocks)
    scorer = _SupplierScorer(rows, first_page, is_receipt)
    fields, own_lines = _supplier(names, scorer, is_receipt)
    own = bare(fields["supplier"].value) if "supplier" in fields else ""
    others = [n for n in names if bare(n.span.text) not in own and n.span not in own_lines]
    buyer = _buyer(others, is_receipt)
    if buyer:
        fields["buyer"] = buyer.span.to_value(buyer.span.text, buyer.label)
    if tax_id := _tax_id(rows, blocks, buyer):
        fields["supplier_tax_id"] = tax_id.to_value(_tax_number(tax_id), tax_id.label_before())
    if iban := _iban(rows):
        fields["iban"] = iban[0].to_value(iban[1])
    return fields


def _supplier(
    names: list[Name], scorer: "_SupplierScorer", is_receipt: bool
) -> tuple[Fields, list[Span]]:
    """The supplier's name and address, and the lines of that address."""
    ranked = sorted(((scorer.score(name), name) for name in names), key=lambda each: -each[0])
    if not ranked or ranked[0][0] < th.MIN_SUPPLIER_SCORE:
        return {}, []
    score, best = ranked[0]
    # A logo, a branch and the company itself share their first word. The legal name is preferred.
    related = [n for s, n in ranked if s > 0 and _first_word(n.span) == _first_word(best.span)]
    fuller = [n for n in related if len(best.span.terms) == 1 and "business" in n.span.concepts]
    chosen = next((name for name in related if _has_legal_form(name.span)), (*fuller, best)[0])
    if not (is_receipt or _has_legal_form(chosen.span)):
        # A brand's logo stands over the name of its company.
        below = next(
            chosen.span.in_column(chosen.span.row.downwards(2), th.MAX_FIRST_LINE_GAP), None
        )
        chosen = next(
            (n for _, n in ranked[1:2] if n.span == below and _has_legal_form(n.span)), chosen
        )
    lines = _whole_name(chosen.span, scorer.text)
    fields = {"supplier": joined_value(lines, " ", chosen.label)}
    companies = (
        (s, n.span) for s, n in ranked if n not in (*related, chosen) and _has_legal_form(n.span)
    )
    rival_score, rival = next(companies, (0.0, None))
    if (
        not is_receipt
        and rival
        and rival not in lines
        and score - rival_score < th.MIN_SUPPLIER_MARGIN
    ):
        fields["supplier"].doubt = f"The supplier could also be {rival.text}."
    elif not is_receipt and score < th.SURE_SUPPLIER_SCORE:
        fields["supplier"].doubt = "Little in the document says that this is the supplier."
    starts = [lines[-1], *(name.span for name in related)]
    if address := next(filter(None, map(_address, starts)), []):
        fields["supplier_address"] = joined_value(address, ", ")
    return fields, address


def _first_word(span: Span) -> str:
    """With the next word too, where it is as short as an article."""
    words = [bare(word) for word in span.text.split()]
    return words[0] if len(words[0]) > 3 else "".join(words[:2])


def _tax_number(span: Span) -> str:
    """In a scan, the letter B of a Dutch or Spanish number is read as an 8."""
    number = compact(span.text)
    eights = [index for index, digit in enumerate(number) if digit == "8" and span.row.is_scanned]
    readings = [number, *(f"{number[:index]}B{number[index + 1 :]}" for index in eights)]
    return next(filter(is_valid_vat_number, readings), number)


def _party(label: Span) -> Party | None:
    """The party that a phrase announces, if it is such a label and nothing more."""
    concepts = label.concepts
    has_colon = label.row.text[label.end : label.end + 2].strip().startswith(":")
    rest = concepts - _LABEL_WORDS - {"supplier", "buyer", "ship_to", "customer", "on", "unknown"}
    if rest or "number" in concepts or label.unknown_words > 1 or label.has_digit:
        return None
    if "ship_to" in concepts:
        return "ship_to"
    if "supplier" in concepts or (has_colon and label.text.lower() in ("de", "von", "van", "da")):
        return "supplier"
    is_to = "to" in concepts and len(label.terms) == 1 and (has_colon or len(label.text) > 1)
    is_customer = "customer" in concepts and not concepts & {"greeting", "unknown"}
    return "buyer" if "buyer" in concepts or is_to or is_customer else None


def _segments(row: Row) -> list[Span]:
    """The phrases, cut at bullets, commas and colons, and after a label such as "Sold by"."""
    spans = []
    for span in row.find(_SEGMENT):
        first = span.terms[0] if len(span.terms) > 1 else None
        is_label = (
            first
            and first.concepts & {"supplier", "buyer", "ship_to"}
            and " " in row.text[first.start : first.end]
        )
        cuts = [span.start, first.end, span.end] if first and is_label else [span.start, span.end]
        # A company's name ends with its legal form, where an address runs on after it.
        forms = [
            term.end
            for term in span.terms[1:]
            if "legal_form" in term.concepts and term.end - term.start > 1
        ]
        if (
            forms
            and forms[-1] > cuts[-2]
            and re.search(r"[\d@]", row.text[forms[-1] : span.end])
            and not Span(row, cuts[-2], forms[-1]).has_digit
            and not _POSTCODE.search(row.text, forms[-1] - 4, forms[-1] + 8)
        ):
            cuts.insert(-1, forms[-1] + row.text.startswith(".", forms[-1]))
        spans += [Span(row, start, end).stripped(" *-–=~_,") for start, end in pairwise(cuts)]
    return [span for span in spans if span.text]


def _labelled_blocks(rows: list[Row]) -> dict[Span, tuple[Party, Span]]:
    """The phrases that stand beside or under a label such as "Bill to", with that label."""
    blocks: dict[Span, tuple[Party, Span]] = {}
    for label in (segment for row in rows for segment in _segments(row)):
        if not (party := _party(label)):
            continue
        row, phrase = label.row, label.phrase
        members = [phrase] if phrase.end > label.end + 2 else []
        first = next(label.in_column(row.downwards(th.MAX_BLOCK_ROWS), th.MAX_FIRST_LINE_GAP), None)
        below = [first, *first.in_column(first.row.downwards(th.MAX_BLOCK_ROWS))] if first else []
        beside = next((each for each in row.phrases if each.start > label.end), None)
        if beside and not members and _is_value_of(label, beside):
            if not beside.terms:
                continue  # the customer's number
            has_address = any(
                map(_is_address, beside.in_column(row.downwards(th.MAX_ROWS_TO_LABEL)))
            )
            is_listed = (
                not first
                or first.text.endswith(":")
                or (has_address and first.row is not row.below)
            )
            if is_listed or ":" in phrase.text or beside.text.startswith(":"):
                members += [beside, *beside.in_column(row.downwards(th.MAX_BLOCK_ROWS))]
                below = below if first and first.row is row.below else []
        for member in below:
            members.append(member)
            if member.text.endswith(":"):  # "Name:", with its value further right
                members += [each for each in member.row.phrases if each.start > member.start][:1]
        blocks |= dict.fromkeys(members, (party, label))
    return blocks


def _is_value_of(label: Span, beside: Span) -> bool:
    is_near = beside.box.left - label.box.right < th.MAX_VALUE_GAP * label.box.height
    return is_near and not _party(beside) and not beside.concepts & _NOT_IN_NAMES


def _names(rows: list[Row], blocks: dict[Span, tuple[Party, Span]]) -> list[Name]:
    names: list[Name] = []
    for span in (segment for row in rows for segment in _segments(row)):
        text = span.row.text
        greeting = _GREETING.match(text, span.start, span.end)
        number = _REGISTRATION.search(text, span.start, span.end)
        start, end = (
            greeting.end() if greeting else span.start,
            number.start() if number else span.end,
        )
        span = _with_spaced_word(Span(span.row, start, max(start, end)))
        if _could_be_name(span) and not text[span.end :].lstrip(" ").startswith(":"):
            party, label = blocks.get(span.phrase, (None, None))
            distance = sum(name.label == label for name in names) if label else 0
            names.append(Name(span, party, label, distance))
    return names


def _with_spaced_word(span: Span) -> Span:
    """A till prints a name in letters so wide that its spaces look like gaps."""
    row = span.row
    if not (row.is_scanned and len(row.phrases) == 2 and span == row.phrases[0]):
        return span
    rest = row.phrases[1]
    is_near = -rest.box.x_overlap(span.box) < th.MAX_NAME_GAP * span.box.height
    is_name = rest.concepts <= _NAME_WORDS and not rest.has_digit
    return Span(row, span.start, rest.end) if is_near and is_name else span


def _could_be_name(span: Span) -> bool:
    text = span.text
    letters = sum(map(str.isalpha, text))
    if letters < 2 or 2 * letters < len(text) or len(span.terms) > th.MAX_NAME_WORDS:
        return False
    if _has_legal_form(span):
        is_street = "street" in span.terms[0].concepts and span.has_digit
        return not (
            is_street or span.concepts == {"legal_form"} or span.concepts & {"tax_id", "total"}
        )
    is_other = (
        concepts_of(t for t in span.terms if "misread" not in t.concepts) & _NOT_IN_NAMES
        or "@" in text.replace(" @ ", "")
        or (span.row.dates and span.has_digit)
    )
    is_worded = span.concepts & _NAME_WORDS and span.concepts != {"legal_form"}
    return bool(is_worded) and not (is_other or _is_address(span) or _party(span))


def _has_legal_form(span: Span) -> bool:
    """At the end of the name, or before one more word if it is too long to be chance."""
    ends = span.terms[1:][-1:] + [
        term for term in span.terms[1:][-2:-1] if term.end - term.start > 2
    ]
    return any("legal_form" in term.concepts for term in ends) and not _POSTCODE.search(span.text)


def _is_address(span: Span) -> bool:
    is_street = "street" in span.concepts and (span.has_digit or span.phrase.has_digit)
    return is_street or bool(_POSTCODE.search(span.text))


class _SupplierScorer:
    def __init__(self, rows: list[Row], first_page: list[Row], is_receipt: bool) -> None:
        self._is_receipt = is_receipt
        self._size = median(word.size for row in first_page for word in row.words) or 1.0
        ends = rows[: th.MAX_HEADER_ROWS] + rows[th.MAX_HEADER_ROWS :][-th.MAX_HEADER_ROWS :]
        self.text = bare(" ".join(row.text for row in ends))
        found = (each for row in ends for each in _DOMAIN.findall(row.text))
        self._domains = {(start == "@", bare(name)) for start, name in found}
        self._ranks = {row: rank for rank, row in enumerate(r for r in first_page if _has_words(r))}

    def score(self, name: Name) -> float:
        span = name.span
        key, text, row = bare(span.text), span.text, span.row
        stem = bare(Span(row, span.start, span.terms[0].end).text)
        size = median(word.size for word in span.words) / self._size
        below = list(span.in_column(row.downwards(th.MAX_BLOCK_ROWS)))
        after = Span(row, span.end, span.phrase.end)
        above = next(span.in_column(row.upwards(2)), None)
        label = span.label_before()
        is_value = label and row.text[label.end : span.start].strip(" .\t") == ":"
        has_address = any(map(_is_address, below[:2]))
        has_contact = any(
            each.concepts & {"contact", "tax_id"} or "@" in each.text for each in [after, *below]
        )
        domains = {
            is_mail
            for is_mail, domain in self._domains
            if domain in key or (len(stem) > 3 and domain.startswith(stem))
        }
        evidence = {
            "labelled_supplier": name.party == "supplier" and 1 / (1 + name.distance),
            "labelled_buyer": name.party in ("buyer", "ship_to"),
            "top": th.TOP_DECAY ** self._ranks.get(row, len(self._ranks)),
            "top_of_receipt": self._is_receipt and self._ranks.get(row, 99) < th.RECEIPT_HEAD_ROWS,
            "large": min(max(size - 1, -0.3), 1.0),
            "legal_form": _has_legal_form(span),
            "business": "business" in span.concepts,
            "web_domain": False in domains,
            "mail_domain": domains == {True},
            "address_only": has_address and not (has_contact or self._is_receipt),
            "repeated": len(key) > 4 and self.text.count(key) > 1,
            "address_below": has_address,
            "second_in_row": self._is_receipt and span.start > 0 and row.phrases[0].unknown_words,
            "address_beside": _is_address(after)
            and not span.has_digit
            and len(after.text) > th.MAX_POSTCODE_LENGTH,
            "part_of_address": not _has_legal_form(span)
            and _is_address(span.phrase)
            and (span.start > span.phrase.start or len(after.text) <= th.MAX_POSTCODE_LENGTH),
            "contact_below": has_contact,
            "addressed": "salutation" in span.concepts
            or (above and above.concepts == {"salutation"}),
            "within_address": above
            and (_is_address(above) or "tax_id" in above.concepts)
            and not _has_legal_form(span),
            "other_label": is_value and label and not (_party(label) or "name" in label.concepts),
            "bank": "bank" in span.phrase.concepts
            or (above and "bank" in above.concepts and not above.has_digit),
            "abroad": has_address
            and not has_contact
            and any(e.concepts == {"country"} for e in below[:4]),
            "other_words": not _has_legal_form(span)
            and sum(not t.concepts & (_NAME_WORDS | {"filler"}) for t in span.terms)
            / len(span.terms),
            "lower_case": text.islower()
            or sum(w.islower() and len(w) > 3 for w in text.split()) > 1,
            "short": len(key) < 4,
            "in_item": bool(re.search(r"\d[.,]\d\d\b(?![.,])", row.text[span.start :]))
            and not _is_address(after),
            "unclear": 1 - sum(word.confidence for word in span.words) / len(span.words),
        }
        return sum(
            th.SUPPLIER_WEIGHTS[clue] * (found if isinstance(found, float) else bool(found))
            for clue, found in evidence.items()
        )


def _has_words(row: Row) -> bool:
    return any(term.concepts & _NAME_WORDS and term.end - term.start > 2 for term in row.terms)


def _whole_name(span: Span, text: str) -> list[Span]:
    """A name with its other line, where it is too long for one. `text` is the document's, bare."""

    def continues(upper: Span, lower: Span) -> bool:
        if (
            _has_legal_form(upper)
            or upper.has_digit
            or lower.has_digit
            or not _could_be_name(upper)
        ):
            return False
        is_suffix = lower.concepts <= {"legal_form", "business", "filler"} and bool(
            lower.concepts - {"filler"}
        )
        one, other = upper.words[-1], lower.words[0]
        is_alike = abs(one.size - other.size) < 0.1 * one.size and one.bold == other.bold
        is_new = bare(upper.words[0].text) not in bare(lower.text)
        is_open = upper.text.endswith(("&", "-")) or (_has_legal_form(lower) and not one.scanned)
        is_repeated = (
            0.7 < one.size / (other.size or 1) < 1.4
            and text.count(bare(upper.text) + bare(lower.words[0].text)) > 1
        )
        return (
            is_suffix
            or (is_new and is_repeated and _has_legal_form(lower))
            or (is_alike and is_new and is_open)
        )

    above = next(span.in_column(span.row.upwards(1), th.MAX_CELL_GAP), None)
    below = next(span.in_column(span.row.downwards(1), th.MAX_CELL_GAP), None)
    if above and span == span.phrase and continues(above, span):
        return [above, span]
    return [span, below] if below and span == span.phrase and continues(span, below) else [span]


def _address(name: Span) -> list[Span]:
    """What follows a name, in its row or under it, up to the line with the postcode."""
    row = name.row
    lines = [each for each in _segments(row) if name.end <= each.start < name.phrase.end]
    if not any(map(_is_address, lines)):
        lines = []
        for phrase in name.in_column(row.downwards(2 * th.MAX_BLOCK_ROWS)):
            label_end = phrase.row.text.rfind(":", phrase.start, phrase.end) + 1
            if not label_end or "address" in phrase.concepts:
                lines.append(Span(phrase.row, label_end or phrase.start, phrase.end).stripped(" ,"))
    other = {"contact", "tax_id", "related", "invoice", "date", "bank"}
    lines = [line for line in lines if line.terms and len(line.text) > 3]
    lines = [each for each in lines if _is_address(each) or not each.concepts & other][
        : th.MAX_ADDRESS_LINES
    ]
    ends = [index for index, line in enumerate(lines) if _POSTCODE.search(line.text)]
    streets = [index for index, line in enumerate(lines) if _is_address(line)]
    last = next((index for index in ends if index or len(streets) == 1), max(streets, default=-1))
    return list(takewhile(lambda line: "contact" not in line.concepts, lines[: last + 1]))


def _is_label_of_code(span: Span) -> bool:
    return len(span.text) < 5 and span.phrase.has_digit


def _buyer(names: list[Name], is_receipt: bool) -> Name | None:
    """The first name under a label for the buyer, or else the first one with an address."""
    if labelled := [n for n in names if n.party == "buyer" and not _is_label_of_code(n.span)]:
        return min(labelled, key=lambda name: "buyer" not in (name.label or name.span).concepts)
    for name in [] if is_receipt else names:
        span = name.span
        below = list(span.in_column(span.row.downwards(th.MAX_BLOCK_ROWS)))[:4]
        above = next(span.in_column(span.row.upwards(1), th.MAX_CELL_GAP), None)
        is_in_head = span.box.top < span.row.page.height / 2 and span == span.phrase
        is_first = not (above and above.has_digit and above.box.height >= 0.9 * span.box.height)
        has_address = any(_POSTCODE.search(line.text) for line in below[1:])
        if is_in_head and is_first and has_address and name.party is None:
            return name
    return None


def _tax_id(
    rows: list[Row], blocks: dict[Span, tuple[Party, Span]], buyer: Name | None
) -> Span | None:
    """The first tax number that is not the buyer's. A VAT number is preferred to any other."""
    of_buyer = {phrase for phrase, (party, _) in blocks.items() if party != "supplier"}
    if buyer:
        of_buyer.update(buyer.span.in_column(buyer.span.row.downwards(th.MAX_BLOCK_ROWS)))
    found: list[tuple[int, Span]] = []
    for row in rows:
        vat_numbers = row.find(_VAT_NUMBER)
        for span in vat_numbers or (row.find(_TAX_NUMBER) if "tax_id" in row.concepts else []):
            label = span.label_before() or span.label_above()
            concepts = label.concepts if label else frozenset()
            is_buyers = "customer" in concepts or "buyer" in concepts or span.phrase in of_buyer
            is_buyers = is_buyers or bool(
                label and re.search(r"(?i)\b(?:your|ihre|votre|uw)\b", label.text)
            )
            is_valid = bool(is_valid_vat_number(span.text))
            is_labelled = label and any(t.concepts & {"tax_id", "tax"} for t in label.terms[-3:])
            if not (is_buyers or (label and label.phrase in of_buyer)) and (
                is_labelled or is_valid
            ):
                found.append((is_valid + bool(vat_numbers), span))
    return max(found, key=lambda each: each[0])[1] if found else None


def _iban(rows: list[Row]) -> tuple[Span, str] | None:
    """The first IBAN with a right checksum, or else the first that is labelled as one."""
    misprinted = None
    for span in (span for row in rows for span in row.find(_IBAN, 1)):
        near = " ".join(row.folded for row in (span.row, *span.row.upwards(2)))
        if re.search(r"mandat|abgebucht|abbuch|lastschrift|preleve|domicilia|incasso", near):
            continue  # the account that is debited is the buyer's
        for end, number in _iban_readings(span):
            if is_valid_iban(number):
                return Span(span.row, span.start, end), number
        label = span.label_before() or span.label_above()
        if not misprinted and label and "iban" in bare(label.text)[-8:]:
            printed = re.sub(r"(?:\t|\s(?:BIC|SWIFT)).*", "", span.row.text[span.start : span.end])
            misprinted = Span(span.row, span.start, span.start + len(printed)), compact(printed)
    return misprinted


def _iban_readings(span: Span) -> Iterator[tuple[int, str]]:
    """Where the number may end, and in a scan also its reading with digits for look-alikes."""
    for match in re.finditer(r"\w\b", span.row.text[span.start : span.end]):
        end = span.start + match.end()
        number = compact(span.row.text[span.start : end])
        yield end, number
        if span.row.is_scanned:
            yield end, number[:2] + number[2:].replace("O", "0")

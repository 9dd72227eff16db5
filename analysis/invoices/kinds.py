"""Decide whether a document is an invoice, a credit note, a receipt or none of them."""

import re

from analysis.invoices import thresholds as th
from analysis.invoices.currencies import NO_CENTS
from analysis.invoices.record import Invoice, Kind, Value
from analysis.invoices.references import TITLES, find_number
from analysis.invoices.rows import Row, Span
from analysis.invoices.terms import concepts_of

_DOCUMENT_NAMES = TITLES | {"other_document", "proforma"}
_NOT_IN_TITLES = {"buyer", "supplier", "related", "total", "amount", "due", "period", "address"}
_RECEIPT_CLUES = {"till", "method", "change", "tip"}


def find_titles(rows: list[Row]) -> list[Span]:
    """The phrases that name a kind of document, the most prominent first."""
    titles = []
    for phrase in (each for row in rows if row.concepts & _DOCUMENT_NAMES for each in row.phrases):
        named = [
            index for index, term in enumerate(phrase.terms) if term.concepts & _DOCUMENT_NAMES
        ]
        if not named or named[0] > th.MAX_WORDS_BEFORE_TITLE:
            continue
        text = phrase.row.text[phrase.terms[named[0]].start :]
        is_sentence = phrase.unknown_words > th.MAX_UNKNOWN_IN_TITLE or (
            text[0].islower() and (named[0] or _follows_prose(phrase.row))
        )
        start = Span(phrase.row, phrase.start, phrase.terms[: named[0] + 2][-1].end)
        if not is_sentence and not start.concepts & _NOT_IN_TITLES:
            titles.append(start)

    def prominence(title: Span) -> tuple[int, bool]:
        is_label = bool(title.concepts & {"number", "date", "reference"})
        return round(max(word.size for word in title.words) / th.TITLE_SIZE_STEP), not is_label

    return sorted(titles, key=prominence, reverse=True)


def _follows_prose(row: Row) -> bool:
    return bool(row.above and len(row.above.phrases[-1].terms) > th.MAX_LABEL_WORDS)


def kind_of(invoice: Invoice, rows: list[Row]) -> Kind:
    titles = [title for title in find_titles(rows) if title.concepts & TITLES]
    title = titles[0].concepts if titles else frozenset()
    total = invoice.fields.get("total")
    if "credit" in title or ("invoice" in title and total and total.number < 0):
        return "credit_note"
    if "receipt" in title or is_till_roll(rows):
        return "receipt"
    is_paid = invoice.payments and "due_date" not in invoice.fields
    return "receipt" if not title and (is_paid or "number" not in invoice.fields) else "invoice"


def is_narrow(rows: list[Row]) -> bool:
    """Whether all of the text lies on a strip as narrow as a till prints."""
    lefts, rights = sorted(row.box.left for row in rows), sorted(row.box.right for row in rows)
    strays = int(th.STRAY_ROW_SHARE * len(rows))
    return _fits_till(rights[-1 - strays] - lefts[strays], rows)


def is_till_roll(rows: list[Row]) -> bool:
    return all(row.is_scanned for row in rows) and is_narrow(rows)


def _could_be_till_roll(rows: list[Row]) -> bool:
    """In a photograph, the background may make the text wider than its rows are."""
    widths = sorted(row.box.width for row in rows)
    usual = widths[-1 - int(th.STRAY_ROW_SHARE * len(rows))]
    return all(row.is_scanned for row in rows) and _fits_till(usual, rows)


def _fits_till(width: float, rows: list[Row]) -> bool:
    words = [word for row in rows for word in row.words]
    character = sum(word.box.width for word in words) / sum(len(word.text) for word in words)
    sentences = sum(any(len(p.terms) > th.MAX_LABEL_WORDS for p in row.phrases) for row in rows)
    return width < th.MAX_TILL_WIDTH * character and sentences <= th.MAX_SENTENCE_SHARE * len(rows)


def could_be_invoice(rows: list[Row]) -> bool:
    """A quick test that spares most other documents the reading."""
    return any(row.concepts & (TITLES | {"total", "sub", "due", "paid", "tax"}) for row in rows)


def is_invoice(invoice: Invoice, rows: list[Row]) -> bool:
    """Whether the document calls itself an invoice or a receipt, or has the content of one."""
    fields, titles, is_till = invoice.fields, find_titles(rows), _could_be_till_roll(rows)
    if titles and not titles[0].concepts & (TITLES | {"proforma"}):
        # An invoice may have a label such as "Purchase order", and no title but its number.
        number = find_number(rows)
        title = titles[0]
        is_heading = title.row.text == title.text and not title.concepts & {"number", "date"}
        is_numbered = number and number.label and number.label.concepts & TITLES
        if number and is_heading and title.row.position < number.span.row.position:
            is_numbered = None  # a reminder gives the number of the invoice that is overdue
        if not (is_numbered or (invoice.payments and is_till)):
            return False
    is_titled = any(title.concepts & TITLES for title in titles)
    short = [term for row in rows if len(row.terms) <= th.MAX_LABEL_WORDS for term in row.terms]
    clues = concepts_of(term for term in short if "misread" not in term.concepts)
    total, currency = fields.get("total"), fields.get("currency")
    has_cents = total and re.search(r"\D\d\d?$|,-", total.text or "")
    is_priced = has_cents or (total and (is_titled or (currency and currency.value in NO_CENTS)))
    evidence = {
        "title": is_titled,
        "number": is_titled and "number" in fields,
        "total": is_priced,
        "tax": is_priced and "tax" in fields,
        "payment": is_priced and (invoice.payments or "amount_due" in fields),
        "date": "date" in fields,
        "till_roll": is_till and (is_priced or clues & {"total", "sub"}),
        "till_words": clues & _RECEIPT_CLUES,
        "till_sums": is_till and len(clues & {"total", "sub", "tax", "method", "change"}) > 3,
        "stay": is_priced and "stay" in clues,  # a hotel's folio often has no title
        "items": invoice.items and (currency or is_till),
        "tax_id": "supplier_tax_id" in fields or "iban" in fields,
        "prose": not is_titled and sum(len(row.terms) for row in rows) > th.MAX_UNTITLED_WORDS,
        "total_in_prose": total and not (is_titled or invoice.items) and _is_in_prose(total, rows),
    }
    score = sum(th.INVOICE_WEIGHTS[clue] for clue, is_found in evidence.items() if is_found)
    return score >= th.MIN_INVOICE_SCORE


def _is_in_prose(total: Value, rows: list[Row]) -> bool:
    """Whether it is printed only within sentences, as in a letter or a contract."""
    printed = re.compile(re.escape(total.text or total.value))
    prints = [span for row in rows for span in row.find(printed)]
    return bool(prints) and all(
        len(each.phrase.terms) > th.MAX_LABEL_WORDS
        or len(Span(each.row, each.end, each.phrase.end).terms) > th.MAX_WORDS_AFTER_TOTAL
        for each in prints
    )

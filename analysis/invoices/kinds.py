"""Decide whether a document is an invoice, a credit note, a receipt or none of them."""

from analysis.invoices import thresholds as th
from analysis.invoices.record import Invoice, Kind
from analysis.invoices.references import TITLES
from analysis.invoices.rows import Row, Span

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
            named[0] and text[0].islower()
        )
        start = Span(phrase.row, phrase.start, phrase.terms[: named[0] + 2][-1].end)
        if not is_sentence and not start.concepts & _NOT_IN_TITLES:
            titles.append(start)

    def prominence(title: Span) -> tuple[int, bool]:
        is_label = bool(title.concepts & {"number", "date", "reference"})
        return round(max(word.size for word in title.words) / th.TITLE_SIZE_STEP), not is_label

    return sorted(titles, key=prominence, reverse=True)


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


def is_till_roll(rows: list[Row]) -> bool:
    """A till prints few characters to a row."""
    lengths = sorted(row.box.width / (row.box.height or 1) for row in rows)
    return lengths[len(lengths) * 9 // 10] < th.MAX_TILL_WIDTH and all(
        r.is_scanned for r in rows[:5]
    )


def could_be_invoice(rows: list[Row]) -> bool:
    """A quick test that spares most other documents the reading."""
    return any(row.concepts & (TITLES | {"total", "sub", "due", "paid", "tax"}) for row in rows)


def is_invoice(invoice: Invoice, rows: list[Row]) -> bool:
    """Whether the document calls itself an invoice or a receipt, or has the content of one."""
    fields, titles = invoice.fields, find_titles(rows)
    total = fields.get("total")
    names = [title.concepts for title in titles]
    if names and not names[0] & TITLES and "proforma" not in names[0]:
        # An order or a quotation may mention an invoice, but has no invoice number.
        label = (fields["number"].label or "") if "number" in fields else ""
        is_numbered = any(
            t.concepts & TITLES and t.text.startswith(label[:4]) for t in titles if label
        )
        if not is_numbered and not (invoice.payments and is_till_roll(rows)):
            return False
    is_titled = any(name & TITLES for name in names)
    short = [row for row in rows if len(row.terms) <= th.MAX_LABEL_WORDS]
    clues = set().union(*(row.concepts for row in short)) if short else set()
    has_money = bool(
        total and ("." in (total.text or "") or "," in (total.text or "") or "currency" in fields)
    )
    evidence = {
        "title": is_titled,
        "number": is_titled and "number" in fields,
        "total": has_money,
        "tax": "tax" in fields and has_money,
        "payment": bool(invoice.payments) or "amount_due" in fields,
        "date": "date" in fields,
        "till_roll": is_till_roll(rows)
        and bool(total or invoice.items or clues & {"total", "sub"}),
        "till_words": bool(clues & _RECEIPT_CLUES),
        "till_sums": len(clues & {"total", "sub", "tax", "method", "change"}) > 3
        and is_till_roll(rows),
        "items": bool(invoice.items) and "currency" in fields,
        "tax_id": "supplier_tax_id" in fields or "iban" in fields,
        "prose": not is_titled and sum(len(row.terms) for row in rows) > th.MAX_UNTITLED_WORDS,
    }
    score = sum(th.INVOICE_WEIGHTS[clue] for clue, is_found in evidence.items() if is_found)
    return score >= th.MIN_INVOICE_SCORE

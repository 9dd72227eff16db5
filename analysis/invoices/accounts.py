"""Find the supplier's tax number and IBAN. Their checksums choose between readings."""

import re
from collections.abc import Iterator

from analysis.invoices.folding import bare
from analysis.invoices.identifiers import VAT_COUNTRIES, compact, is_valid_iban, is_valid_vat_number
from analysis.invoices.record import Value
from analysis.invoices.rows import Row, Span

# In a lookahead, so that a tax number before an IBAN does not swallow it.
_IBAN = re.compile(r"\b(?=([A-Z]{2} ?[\dO]{2}(?:[ \u00a0\t-]{0,2}[A-Z\d]){11,32}))")
_VAT_NUMBER = re.compile(
    rf"\b(?:{VAT_COUNTRIES})[ -]?[A-Z]?[ -]?\d(?:[ .\u00a0]?\d){{6,11}}"
    r"(?:[ .]?B[ .]?\d\d|[A-Z]{1,2})?\b"
)
_TAX_NUMBER = re.compile(r"\b[A-Z]{0,4}-?\d(?:[A-Z\d./-]|[ \u00a0](?=\d)){5,20}[A-Z\d]\b")
_YOUR = re.compile(r"(?i)\b(?:your|ihre|votre|vostra|uw)\b")
_DIRECT_DEBIT = re.compile(r"mandat|abgebucht|abbuch|lastschrift|preleve|domiciliacion|incasso")


def find_tax_id(rows: list[Row], of_buyer: set[Span]) -> Value | None:
    """The first tax number outside the buyer's phrases. A VAT number is preferred to any other."""
    found: list[tuple[int, Value]] = []
    for row in rows:
        vat_numbers = row.find(_VAT_NUMBER)
        for span in vat_numbers or (row.find(_TAX_NUMBER) if "tax_id" in row.concepts else []):
            label = span.label_before() or span.label_above()
            if span.phrase in of_buyer or (label and _is_buyers(label, of_buyer)):
                continue
            valid = next(filter(is_valid_vat_number, _tax_readings(span)), None)
            if valid or (label and any(t.concepts & {"tax_id", "tax"} for t in label.terms[-3:])):
                value = span.to_value(valid or compact(span.text), label)
                found.append((bool(valid) + bool(vat_numbers), value))
    return max(found, key=lambda each: each[0])[1] if found else None


def _is_buyers(label: Span, of_buyer: set[Span]) -> bool:
    is_named = label.concepts & {"customer", "buyer"} or _YOUR.search(label.text)
    return bool(is_named) or label.phrase in of_buyer


def _tax_readings(span: Span) -> Iterator[str]:
    """In a scan, the letter B of a Dutch or Spanish number may have been read as an 8."""
    yield (number := compact(span.text))
    for eight in re.finditer("8", number) if span.row.is_scanned else ():
        yield f"{number[: eight.start()]}B{number[eight.end() :]}"


def find_iban(rows: list[Row]) -> Value | None:
    """The first IBAN with a right checksum, or else the first that is labelled as one."""
    misprinted = None
    for span in (span for row in rows for span in row.find(_IBAN, 1)):
        row = span.row
        if any(_DIRECT_DEBIT.search(near.folded) for near in (row, *row.upwards(2))):
            continue  # the account that is debited is the buyer's
        for printed, number in _iban_readings(span):
            if is_valid_iban(number):
                return printed.to_value(number)
        label = span.label_before() or span.label_above()
        if not misprinted and label and "iban" in bare(label.text)[-8:]:
            text = re.sub(r"(?:\t|\s(?:BIC|SWIFT)).*", "", row.text[span.start : span.end])
            misprinted = Span(row, span.start, span.start + len(text)).to_value(compact(text))
    return misprinted


def _iban_readings(span: Span) -> Iterator[tuple[Span, str]]:
    """Each word at which the number may end, and in a scan also its reading with 0 for O."""
    for match in re.finditer(r"\w\b", span.row.text[span.start : span.end]):
        printed = Span(span.row, span.start, span.start + match.end())
        yield printed, (number := compact(printed.text))
        if span.row.is_scanned:
            yield printed, number[:2] + number[2:].replace("O", "0")

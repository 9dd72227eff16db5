"""Find the electronic invoices that are embedded in a PDF."""

import re
import zlib
from collections import defaultdict
from typing import NamedTuple

import pikepdf

from analysis.invoices.record import Invoice

MAX_XML_BYTES = 20 * 2**20
MAX_ATTACHMENTS = 1000
_INVOICE_ROOT = re.compile(rb":CrossIndustryInvoice:|:xsd:(?:Invoice|CreditNote)-")
_STANDARD_NAME = re.compile(r"factur-x|zugferd|xrechnung", re.IGNORECASE)


class Embedded(NamedTuple):
    invoices: list[Invoice]
    faults: list[str]  # why a file that is meant as an electronic invoice could not be read


def embedded_invoices(pdf: pikepdf.Pdf) -> dict[int | None, Embedded]:
    """By the number of the container's part that they came with, which is None in a plain PDF."""
    found: dict[int | None, Embedded] = defaultdict(lambda: Embedded([], []))
    for spec in list(pdf.attachments.values())[:MAX_ATTACHMENTS]:
        if not spec.filename.lower().endswith(".xml"):
            continue
        from analysis.invoices.einvoice import UnreadableXml, parse_einvoice

        part = spec.obj.get("/DocflowPart")
        embedded = found[part if isinstance(part, int) else None]
        data = None
        try:
            if (data := _read(spec.get_file().obj)) is None:
                raise UnreadableXml(f"is larger than {MAX_XML_BYTES >> 20} MB")
            if not (invoice := parse_einvoice(data)):
                raise UnreadableXml("is neither CII nor UBL")
        except (UnreadableXml, pikepdf.PdfError, zlib.error) as error:
            if _STANDARD_NAME.search(spec.filename) or _INVOICE_ROOT.search(data or b"", 0, 2000):
                reason = error if isinstance(error, UnreadableXml) else "is damaged"
                embedded.faults.append(f"The embedded invoice data {reason}, so it was not used.")
            continue
        # The same invoice may be embedded in two syntaxes.
        if not any(_is_same(invoice, other) for other in embedded.invoices):
            embedded.invoices.append(invoice)
    return dict(found)


def _is_same(one: Invoice, other: Invoice) -> bool:
    return all(one.fields.get(name) == other.fields.get(name) for name in ("number", "total"))


def _read(stream: pikepdf.Object) -> bytes | None:
    """The stream's bytes, or None if there are too many. A bomb is found before it is inflated."""
    raw, filters = stream.read_raw_bytes(), stream.get("/Filter", pikepdf.Array())
    names = [str(name) for name in (filters if isinstance(filters, pikepdf.Array) else [filters])]
    if names[:1] == ["/FlateDecode"]:
        raw = zlib.decompressobj().decompress(raw, MAX_XML_BYTES + 1)
    if len(raw) > MAX_XML_BYTES or names.count("/FlateDecode") > 1:
        return None
    data = stream.read_bytes()
    return data if len(data) <= MAX_XML_BYTES else None

"""The searchable PDF: the original, its streams untouched, with scanned words laid over it."""

import shutil
from collections.abc import Iterable
from itertools import accumulate, chain, islice
from pathlib import Path

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Pdf
from pikepdf import Page as PdfPage

from ocr.document import Document
from ocr.page import Notice, Page
from ocr.searchable import layer
from ocr.searchable.font import InvisibleFont, deflated
from ocr.searchable.placement import add_resource, inherited, own_resources, rotation, to_sheet
from ocr.searchable.signatures import remove_signatures


def write_searchable(document: Document, pages: Iterable[Page], target: Path) -> list[Notice]:
    """Write the document with its text layer, or copy a PDF that needs none. Returns warnings."""
    changed = filter(_needs_change, pages)
    first = list(islice(changed, 1))
    if not first and document.kind == "pdf":
        shutil.copyfile(document.path, target)
        return []
    with document.as_pdf() as pdf:
        warnings = add_text(pdf, chain(first, changed)) + remove_signatures(pdf)
        save(pdf, target)
    return warnings


def add_text(pdf: Pdf, pages: Iterable[Page]) -> list[Notice]:
    """Show each page upright, take out the text that it replaces and add its scanned words."""
    font, sheets, warnings = InvisibleFont(pdf), list(pdf.pages), []
    for page in pages:
        warnings += _change_page(pdf, sheets[page.number - 1], page, font)
    font.embed()
    return warnings


def _needs_change(page: Page) -> bool:
    return page.replaces_text or any(word.scanned for word in page.words)


def save(pdf: Pdf, target: Path) -> None:
    """Write every stream as it is, under the encryption and restrictions that the file had."""
    pdf.save(
        target,
        compress_streams=False,
        fix_metadata_version=False,
        encryption=pdf.is_encrypted,
        deterministic_id=not pdf.is_encrypted,
    )


def needed_password(path: Path, offered: str) -> str:
    """The offered password, unless the PDF opens without. One may be offered for a whole batch."""
    try:
        pikepdf.open(path).close()
    except pikepdf.PasswordError:
        return offered
    return ""


def _change_page(pdf: Pdf, sheet: PdfPage, page: Page, font: InvisibleFont) -> list[Notice]:
    warnings = []
    if page.turn:
        sheet.Rotate = (rotation(sheet) + page.turn) % 360
    if page.replaces_text:
        from ocr.searchable.old_text import remove_old_text

        try:
            remove_old_text(pdf, sheet, page)
        except pikepdf.PdfError:
            message = f"Page {page.number} is damaged, so its old text stays in the searchable PDF."
            warnings.append(Notice("old_text_kept", message, page.number))
    if any(word.scanned for word in page.words):
        _add_layer(pdf, sheet, page, font)
    return warnings


def _add_layer(pdf: Pdf, sheet: PdfPage, page: Page, font: InvisibleFont) -> None:
    margin = round(max(page.width, page.height))  # straightening moves corners off the page
    form = deflated(
        pdf,
        layer.draw(page, font),
        Type=Name.XObject,
        Subtype=Name.Form,
        BBox=[layer.OFFSET - margin, -margin, layer.OFFSET + 2 * margin, 2 * margin],
        Resources=Dictionary(Font=Dictionary({layer.FONT: font.dictionary})),
    )
    sheet.Resources = own_resources(inherited(sheet, "/Resources"))
    name = add_resource(sheet.Resources.XObject, "Text", form)
    # PDFium finds line breaks in a form's own space, so the matrix stays outside the form.
    matrix = Matrix().translated(-layer.OFFSET, 0) @ to_sheet(page, sheet)
    drawing = b"q %b cm %b Do Q\n" % (matrix.encode(), name.unparse())

    # Drawn first, the layer is out of reach of any state that the page leaves behind. It goes
    # last only where the page's own text comes first in reading order.
    unclosed = None if page.words[0].scanned else _unclosed_states(sheet)
    if unclosed is None:
        _surround(pdf, sheet, before=drawing)
    else:
        _surround(pdf, sheet, before=b"q\n", after=b"\nQ" * (unclosed + 1) + b"\n" + drawing)


def _unclosed_states(sheet: PdfPage) -> int | None:
    """How many more states the page saves than it restores; None if it cannot be enclosed."""
    try:
        instructions = pikepdf.parse_content_stream(sheet)
    except pikepdf.PdfError:
        return None
    changes = ({"q": 1, "Q": -1}.get(str(each.operator), 0) for each in instructions)
    depths = list(accumulate(changes, initial=0))
    return depths[-1] if min(depths) == 0 else None


def _surround(pdf: Pdf, sheet: PdfPage, before: bytes, after: bytes = b"") -> None:
    contents = sheet.obj.get(Name.Contents)
    streams = list(contents) if isinstance(contents, pikepdf.Array) else [contents]
    streams = [pdf.make_stream(before), *streams, pdf.make_stream(after) if after else None]
    sheet.Contents = pikepdf.Array(each for each in streams if isinstance(each, pikepdf.Stream))

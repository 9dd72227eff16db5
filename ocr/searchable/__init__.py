"""Write the searchable PDF: the original's streams unchanged, plus an invisible text layer."""

import shutil
from collections.abc import Iterable
from itertools import accumulate, chain, islice
from pathlib import Path

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Pdf
from pikepdf import Page as PdfPage

from ocr.base import Document
from ocr.page import Notice, Page
from ocr.searchable import layer
from ocr.searchable.font import InvisibleFont, deflated
from ocr.searchable.placement import add_resource, inherited, own_resources, rotation, to_user_space

READ_ONLY = 1
MAX_INCIDENTAL_WORDS = 20  # read by OCR on a digital page


def write_searchable(document: Document, pages: Iterable[Page], target: Path) -> list[Notice]:
    """Write the document with its text layer, or copy a PDF that needs none. Returns warnings."""
    changed = filter(_needs_change, pages)
    if any(warning.code == "signature_not_kept" for warning in document.warnings):
        changed = filter(_outweighs_signature, changed)
    first = list(islice(changed, 1))
    if not first and document.kind == "pdf":
        shutil.copyfile(document.path, target)
        return []
    with document.as_pdf() as pdf:
        warnings = add_text(pdf, chain(first, changed)) + remove_signatures(pdf)
        save(pdf, target)
    return warnings


def add_text(pdf: Pdf, pages: Iterable[Page]) -> list[Notice]:
    """Rotate each page upright, remove the text that OCR replaced, and add the OCR words."""
    font, pdf_pages, warnings = InvisibleFont(pdf), list(pdf.pages), []
    for page in pages:
        warnings += _change_page(pdf, pdf_pages[page.number - 1], page, font)
    font.embed()
    return warnings


def _needs_change(page: Page) -> bool:
    return page.replaces_text or _has_scanned_words(page)


def _outweighs_signature(page: Page) -> bool:
    """Whether a page needs its layer for more than a logo or a stamp."""
    scanned = sum(word.scanned for word in page.words)
    return page.replaces_text or scanned > min(MAX_INCIDENTAL_WORDS, len(page.words) / 2)


def _has_scanned_words(page: Page) -> bool:
    return any(word.scanned for word in page.all_words)


def save(pdf: Pdf, target: Path) -> None:
    """Save without recompressing streams, and with the file's own encryption and restrictions."""
    pdf.save(
        target,
        compress_streams=False,
        fix_metadata_version=False,
        encryption=pdf.is_encrypted,
        deterministic_id=not pdf.is_encrypted,
    )


def needed_password(path: Path, offered: str) -> str:
    """The password, or "" if the PDF opens without one. A batch may share one password."""
    try:
        pikepdf.open(path).close()
    except pikepdf.PasswordError:
        return offered
    return ""


def _change_page(pdf: Pdf, pdf_page: PdfPage, page: Page, font: InvisibleFont) -> list[Notice]:
    warnings = []
    if page.turn:
        pdf_page.Rotate = (rotation(pdf_page) + page.turn) % 360
    if page.replaces_text:
        from ocr.searchable.old_text import remove_old_text

        try:
            remove_old_text(pdf, pdf_page, page)
        except pikepdf.PdfError:
            message = f"Page {page.number} is damaged, so its old text stays in the searchable PDF."
            warnings.append(Notice("old_text_kept", message, page.number))
    if _has_scanned_words(page):
        _add_layer(pdf, pdf_page, page, font)
    return warnings


def _add_layer(pdf: Pdf, pdf_page: PdfPage, page: Page, font: InvisibleFont) -> None:
    margin = round(max(page.width, page.height))  # deskewing moves the corners off the page
    form = deflated(
        pdf,
        layer.draw(page, font),
        Type=Name.XObject,
        Subtype=Name.Form,
        BBox=[layer.OFFSET - margin, -margin, layer.OFFSET + 2 * margin, 2 * margin],
        Resources=Dictionary(Font=Dictionary({layer.FONT: font.dictionary})),
    )
    pdf_page.Resources = own_resources(inherited(pdf_page, "/Resources"))
    name = add_resource(pdf_page.Resources.XObject, "Text", form)
    # PDFium finds line breaks in a form's own space, so the matrix stays outside the form.
    matrix = Matrix().translated(-layer.OFFSET, 0) @ to_user_space(page, pdf_page)
    drawing = b"q %b cm %b Do Q\n" % (matrix.encode(), name.unparse())

    # Drawn first, the layer is unaffected by any graphics state that the page leaves behind. It
    # is drawn last only if the page's own text comes first in reading order.
    unclosed = None if page.all_words[0].scanned else _unclosed_states(pdf_page)
    if unclosed is None:
        _surround(pdf, pdf_page, before=drawing)
    else:
        _surround(pdf, pdf_page, before=b"q\n", after=b"\nQ" * (unclosed + 1) + b"\n" + drawing)


def _unclosed_states(pdf_page: PdfPage) -> int | None:
    """The number of `q` operators left without a `Q`, or None if the content cannot be wrapped."""
    try:
        instructions = pikepdf.parse_content_stream(pdf_page)
    except pikepdf.PdfError:
        return None
    changes = ({"q": 1, "Q": -1}.get(str(each.operator), 0) for each in instructions)
    depths = list(accumulate(changes, initial=0))
    return depths[-1] if min(depths) == 0 else None


def _surround(pdf: Pdf, pdf_page: PdfPage, before: bytes, after: bytes = b"") -> None:
    contents = pdf_page.obj.get(Name.Contents)
    streams = list(contents) if isinstance(contents, pikepdf.Array) else [contents]
    streams = [pdf.make_stream(before), *streams, pdf.make_stream(after) if after else None]
    pdf_page.Contents = pikepdf.Array(each for each in streams if isinstance(each, pikepdf.Stream))


def remove_signatures(pdf: Pdf) -> list[Notice]:
    """Clear the signatures, which a rewritten file would not match, but keep their appearance."""
    signed = [
        field
        for field in pdf.objects
        if isinstance(field, Dictionary)
        and isinstance(value := field.get(Name.V), Dictionary)
        and Name.ByteRange in value
    ]
    for field in signed:
        del field.V
        field.Ff = int(field.get(Name.Ff, 0)) | READ_ONLY
    # Certification, usage rights and validation data all rest on the original's bytes.
    for key in (Name.Perms, Name.DSS):
        if key in pdf.Root:
            del pdf.Root[key]
    if not signed:
        return []
    if Name.SigFlags in pdf.Root.get(Name.AcroForm, Dictionary()):
        del pdf.Root.AcroForm.SigFlags
    message = (
        "The original is digitally signed. The searchable PDF is a changed copy with no valid "
        "signature, so keep the original as proof."
    )
    return [Notice("signature_removed", message)]

"""The three steps that a document takes: open, read each page, assemble.

`docflow process` and the service's workers only schedule them, in engine processes. A
`DocumentError` is permanent; any other failure is worth another attempt. Imports are made where
they are needed, so that the schedulers stay light and a job loads only what its outputs take.
"""

import importlib
import io
import shutil
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, msgpack

from docflow.pipeline import limits
from docflow.pipeline.options import Options
from docflow.pipeline.outputs import needs_of
from ocr import DocumentError, Notice, Page, external, languages
from ocr.document import Document, is_converted, is_portfolio, open_document
from ocr.page import Subdocument

if TYPE_CHECKING:
    from analysis import AnalysedPage

A4 = 595, 842
CONVERTED_NAME = "converted.pdf"
MEMBER_SHARE_OF_TIMEOUT = 0.25  # an attachment that hangs LibreOffice leaves time for the others
MIN_PAGES_TO_SHARE_ANNOTATING = 8  # for fewer, a second engine would only load its model

# The pages of a document come one call at a time, and opening a long one is not cheap.
_last_opened: dict[tuple[object, ...], Document] = {}


class Conversion(Struct, frozen=True):
    """Asks that a portfolio, or a file that is no PDF or image, be turned into one PDF."""

    name: str = ""  # of the file, as it was sent
    earlier: Path | None = None  # the replacement that another job made of the same file


class Opened(Struct):
    pages: int
    kind: str  # as `Document.kind`
    warnings: list[Notice] = []
    # What a conversion or an external OCR command wrote. Later steps take it for the original.
    replacement: Path | None = None


class Assembled(Struct):
    results: list[str]  # names of the files written
    warnings: list[Notice] = []  # those of every page, and of the outputs
    documents: list[Subdocument] = []  # none for a plain file, unless an output looks for them


def warm_up() -> None:
    """Load now what the first job would otherwise wait for."""
    importlib.import_module("ocr.pdf.document")
    if not external.configured():
        importlib.import_module("ocr.scan").warm_up()
    prepare_to_assemble(Options())


def prepare_to_assemble(options: Options) -> None:
    from docflow.pipeline import assembly

    assembly.load(options)


def open_file(
    path: Path, options: Options, folder: Path, conversion: Conversion | None = None
) -> Opened:
    """Check the file's type, password and limits, convert it, and run the external command."""
    languages.parse(options.language)
    if is_converted(path):  # its manifest could state any text, whatever its pages show
        message = "The file is one of docflow's working files. Send the original, or a result."
        raise DocumentError("unsupported_type", message)
    converted = _convert(path, options, folder, conversion) if conversion else None
    document = _document(converted or path, options)
    opened = Opened(document.page_count, document.kind, list(document.warnings), converted)
    if command := external.configured():
        opened.replacement = _run_external(command, document, options.password, folder)
        try:
            opened.pages = _document(opened.replacement, options).page_count
        except DocumentError as error:
            raise external.CommandFailed(f"The OCR command's PDF is unusable. {error}") from error
        if converted:
            from ocr.convert.document import copy_manifest

            close_document()
            copy_manifest(converted, opened.replacement, options.password)
    return opened


def read_page(path: Path, options: Options, number: int) -> bytes:
    """One page, counted from 1, with its analysis."""
    from analysis import analyse

    needs = needs_of(options.outputs) | ({"tables"} if options.modules else set())
    document = _document(path, options)
    read = partial(
        document.read_page,
        number,
        languages.parse(options.language),
        drawings=bool(needs),
        trust_text=external.configured() is not None,
    )
    if "barcodes" in needs:
        from ocr.separation import read_and_examine

        read = partial(read_and_examine, document, read)
    page = read()
    analysed = analyse(page, tables="tables" in needs, forms="forms" in needs)
    if "signatures" in needs:
        from analysis.signatures.finder import find_signatures

        analysed.signatures = find_signatures(page, document)
    if options.modules and document.page_count >= MIN_PAGES_TO_SHARE_ANNOTATING:
        from analysis.writers.annotations import annotate_ahead

        annotate_ahead(analysed, options.modules)
    return msgpack.encode(analysed)


def unread_page(number: int, reason: str) -> bytes:
    """An empty page with a warning, as the placeholder for one that could not be read."""
    warning = Notice("page_unread", f"Page {number} could not be read: {reason}", number)
    return msgpack.encode({"page": Page(number, *A4, warnings=[warning])})


def decode_page(data: bytes) -> "AnalysedPage":
    from analysis import AnalysedPage

    return msgpack.decode(data, type=AnalysedPage)


def assemble(path: Path, options: Options, pages: Iterable[bytes], folder: Path) -> Assembled:
    """Write the result files into `folder`. `pages` is taken once, in order."""
    from docflow.pipeline import assembly

    folder.mkdir(parents=True, exist_ok=True)
    document = partial(_document, path, options)
    try:
        with assembly.PageSpool(pages, document) as spool:
            results, warnings = assembly.write_all(document, options, spool, folder)
            documents = assembly.list_documents(spool, options)
            return Assembled(results, spool.warnings() + warnings, documents)
    finally:
        close_document()


def draw_page(path: Path, options: Options, number: int, longest_side: int, turn: int) -> bytes:
    """A picture of one page, as a JPEG."""
    picture = io.BytesIO()
    image = _document(path, options).render_page(number, longest_side, turn)
    image.save(picture, "JPEG", quality=80)
    return picture.getvalue()


def close_document() -> None:
    """Close the document that was last used, and forget its password."""
    while _last_opened:
        _last_opened.popitem()[1].close()


def _document(path: Path, options: Options) -> Document:
    status = path.stat()
    key = path, options.password, status.st_ino, status.st_size, status.st_mtime_ns
    if key not in _last_opened:
        close_document()
        _last_opened[key] = open_document(path, options.password)
    return _last_opened[key]


def _convert(path: Path, options: Options, folder: Path, conversion: Conversion) -> Path | None:
    """The file as one PDF, or None if it is read as it is."""
    from ocr.convert.detection import Kind, detect

    if detect(path, conversion.name) is Kind.PAGES and not is_portfolio(_document(path, options)):
        return None
    from ocr.convert.document import is_reusable
    from ocr.convert.merging import convert

    folder.mkdir(parents=True, exist_ok=True)
    target = folder / CONVERTED_NAME
    if conversion.earlier and is_reusable(conversion.earlier, options.password):
        shutil.copyfile(conversion.earlier, target)
    else:
        member_seconds = limits.task_timeout() * MEMBER_SHARE_OF_TIMEOUT
        convert(path, conversion.name, options.password, target, member_seconds)
    return target


def _run_external(
    command: external.Command, document: Document, password: str, folder: Path
) -> Path:
    """The command always gets a PDF, and one that needs no password."""
    import secrets

    import pikepdf

    from ocr.searchable import needed_password

    folder.mkdir(parents=True, exist_ok=True)
    replacement = folder / external.OUTPUT_NAME
    with tempfile.TemporaryDirectory(dir=folder) as private, document.as_pdf() as pdf:
        source = Path(private, external.INPUT_NAME)
        if document.kind == "pdf" and not pdf.is_encrypted:
            shutil.copyfile(document.path, source)
        else:
            pdf.save(source)
        written = command.run(Path(private))
        if not pdf.is_encrypted:
            return written.replace(replacement)
        # The original's owner password is unknown, so its restrictions go under a random one.
        user = needed_password(document.path, password)
        lock = pikepdf.Encryption(owner=secrets.token_urlsafe(), user=user, allow=pdf.allow)
        with pikepdf.open(written) as unlocked:
            unlocked.save(replacement, encryption=lock)
    return replacement

"""Write the output `documents`: a searchable PDF for each document in a file, and their index."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import asdict

from analysis import AnalysedPage
from analysis.documents import Contents, find_documents
from analysis.writers.jsonfile import json_list
from docflow.pipeline.options import Options
from docflow.pipeline.outputs import SEARCHABLE_PDF, document_file
from ocr import Notice
from ocr.document import Document
from ocr.page import Bookmark, Subdocument
from ocr.searchable import write_searchable
from ocr.searchable.extracts import Extractor

INDEX = "documents.json"
MAX_NAMED_FILES = 5  # in one warning
NO_DOCUMENTS = Notice(
    "no_documents", "Every page is blank or a separator sheet, so the file holds no document."
)


def write_documents(
    document: Callable[[], Document], options: Options, pages: Iterable[AnalysedPage], folder: Path
) -> tuple[list[str], list[Notice]]:
    contents = find_documents((analysed.page for analysed in pages), options.split)
    _write_index(contents, pages, folder / INDEX)
    names = [INDEX, *(document_file(each.number) for each in contents.documents)]
    if not contents.documents:
        return names, [NO_DOCUMENTS]
    with TemporaryDirectory() as scratch:
        source, warnings = Path(scratch, SEARCHABLE_PDF), []
        is_written = (folder / SEARCHABLE_PDF).exists()
        if is_written and not options.wants("pdfa"):  # which drops the parts of embedded files
            source.symlink_to((folder / SEARCHABLE_PDF).absolute())  # pikepdf refuses some names
        else:
            notices = write_searchable(document(), (each.page for each in pages), source)
            warnings = [] if is_written else notices
        return names, warnings + _write_pdfs(source, contents.documents, options, pages, folder)


def _write_index(contents: Contents, pages: Iterable[AnalysedPage], path: Path) -> None:
    rest = {
        "blank_pages": contents.blank_pages,
        "separator_pages": contents.separator_pages,
        "barcodes": [
            {"page": each.page.number, **asdict(code)}
            for each in pages
            for code in each.page.barcodes
        ],
    }
    with json_list(path, "documents", lambda: rest) as add:
        add([asdict(each) | {"file": document_file(each.number)} for each in contents.documents])


def _write_pdfs(
    source: Path,
    documents: list[Subdocument],
    options: Options,
    pages: Iterable[AnalysedPage],
    folder: Path,
) -> list[Notice]:
    parts: dict[int, int | None] = {}
    bookmarks: dict[int, list[Bookmark]] = {}
    for page in (each.page for each in pages):
        parts[page.number] = page.part.number if page.part else None
        bookmarks[page.number] = page.bookmarks
    # Nothing says which of several documents in one PDF an embedded file belongs to.
    sharing = Counter(parts[each.pages[0]] for each in documents)
    concerned: defaultdict[Notice, list[str]] = defaultdict(list)
    with Extractor(source, options.password) as extractor:
        for each in documents:
            part, target = parts[each.pages[0]], folder / document_file(each.number)
            own = {number: bookmarks[number] for number in each.pages}
            warnings = extractor.write(own, [part] if sharing[part] == 1 else [], target)
            if options.wants("pdfa"):
                from ocr.searchable.pdfa import make_pdfa

                warnings += make_pdfa(target, options.password)
            for warning in warnings:
                concerned[warning].append(target.name)
    return [_naming(files, warning) for warning, files in concerned.items()]


def _naming(files: list[str], warning: Notice) -> Notice:
    more = f" and {len(files) - MAX_NAMED_FILES} more" if len(files) > MAX_NAMED_FILES else ""
    return Notice(warning.code, f"{', '.join(files[:MAX_NAMED_FILES])}{more}: {warning.message}")

"""Write a job's outputs from its pages. A writer is imported only when its output is wanted."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Self

from msgspec import Struct, msgpack

from analysis import AnalysedPage
from analysis.documents import find_documents
from docflow.pipeline.options import Options
from docflow.pipeline.outputs import OUTPUTS, PLAIN_BLOCKS, SEARCHABLE_PDF, needs_of
from ocr import DocumentError, Notice
from ocr.document import Document
from ocr.page import Subdocument

logger = logging.getLogger(__name__)
Written = tuple[list[str], list[Notice]]  # the names of the files, and warnings

BLOCK_FEATURES = {"tables": "TABLES", "forms": "FORMS", "blocks": "LAYOUT"}


class PageWarnings(Struct):
    warnings: list[Notice] = []


class OnlyWarnings(Struct):
    """An `AnalysedPage` decoded without its words."""

    page: PageWarnings


class PageSpool:
    """Keeps encoded pages on disk, so that each writer can iterate over them in constant memory."""

    def __init__(self, pages: Iterable[bytes], document: Callable[[], Document]) -> None:
        self._document = document
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._sizes = [self._file.write(page) for page in pages]
        self._file.flush()
        self._warnings: dict[Notice, None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[AnalysedPage]:
        for data in self._encoded():
            analysed = msgpack.decode(data, type=AnalysedPage)
            if any(warning.code == "page_unread" for warning in analysed.page.warnings):
                analysed.page.part = self._document().part_of(analysed.page.number)
            yield analysed
            self._warnings.update(dict.fromkeys(analysed.page.warnings))  # a writer may add some

    def warnings(self) -> list[Notice]:
        """Those that the pages came with, then those that writers have added to them."""
        pages = (msgpack.decode(data, type=OnlyWarnings).page for data in self._encoded())
        stored = [warning for page in pages for warning in page.warnings]
        return list(dict.fromkeys([*stored, *self._warnings]))

    def _encoded(self) -> Iterator[bytes]:
        offset = 0
        for size in self._sizes:
            yield os.pread(self._file.fileno(), size, offset)
            offset += size


def load(options: Options) -> None:
    """Import ahead of time what these outputs take."""
    _writers(options)
    if options.wants("pdf", "pdfa", "documents"):
        import_module("ocr.searchable.pdfa" if options.wants("pdfa") else "ocr.searchable")


def write_all(
    document: Callable[[], Document], options: Options, pages: Iterable[AnalysedPage], folder: Path
) -> Written:
    """Write each output. One that fails gives a warning instead, unless it leaves no result."""
    writers: dict[str, Callable[[], Written]] = {}
    if options.wants("pdf", "pdfa"):
        writers["pdf"] = partial(_write_pdf, document(), options, pages, folder)
    if options.wants("documents"):
        from docflow.pipeline.splitting import write_documents

        writers["documents"] = partial(write_documents, document, options, pages, folder)
    for output, writer in _writers(options).items():
        if OUTPUTS[output].takes_file:
            writer = partial(writer, document=document)
        writers[output] = partial(_without_warnings, writer, pages, folder)
    if options.modules:
        from analysis.writers.annotations import write_annotations

        writers["modules"] = partial(write_annotations, pages, options.modules, folder)
    results: list[str] = []
    warnings: list[Notice] = []
    errors: list[Exception] = []
    for output, write in writers.items():
        before = set(folder.iterdir())
        try:
            names, notices = write()
        except (OSError, DocumentError):
            raise  # a fault of the machine or of the file, not of this writer
        except Exception as error:
            logger.exception("Could not write the output %s", output)
            for unfinished in set(folder.iterdir()) - before:
                unfinished.unlink()
            errors.append(error.with_traceback(None))  # which frees the writer's memory
            message = (
                f"The output {output} is missing because of an internal error "
                f"({type(error).__name__}). The other outputs are complete."
            )
            names, notices = [], [Notice("output_failed", message)]
        results += names
        warnings += notices
    if errors and not results:
        raise errors[0]
    return results, warnings


def list_documents(pages: Iterable[AnalysedPage], options: Options) -> list[Subdocument]:
    """The documents in a container, or in a file that was searched for separator sheets."""
    is_container = next(iter(pages)).page.part is not None
    if not (is_container or "barcodes" in needs_of(options.outputs)):
        return []
    found = find_documents((analysed.page for analysed in pages), options.split).documents
    return found if is_container or len(found) > 1 or options.wants("documents") else []


def _without_warnings(write: Callable[..., list[str]], *arguments: object) -> Written:
    return write(*arguments), []


def _write_pdf(
    document: Document, options: Options, pages: Iterable[AnalysedPage], folder: Path
) -> Written:
    from ocr.searchable import write_searchable

    target = folder / SEARCHABLE_PDF
    warnings = write_searchable(document, (analysed.page for analysed in pages), target)
    if options.wants("pdfa"):
        from ocr.searchable.pdfa import make_pdfa

        warnings += make_pdfa(target, options.password)
    return [SEARCHABLE_PDF], warnings


def _writers(options: Options) -> dict[str, Callable[..., list[str]]]:
    writers: dict[str, Callable[..., list[str]]] = {
        name: partial(
            resolve_name(output.writer), **{key: getattr(options, key) for key in output.options}
        )
        for name, output in OUTPUTS.items()
        if output.writer and options.wants(name)
    }
    if "blocks" in writers:
        writers.pop(PLAIN_BLOCKS, None)  # both write one file
    features = [feature for output, feature in BLOCK_FEATURES.items() if options.wants(output)]
    for output in writers.keys() & {"blocks", PLAIN_BLOCKS}:
        writers[output] = partial(writers[output], features=features)
    return writers

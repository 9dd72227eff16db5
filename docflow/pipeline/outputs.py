"""Which code writes each output. A writer is imported only when its output is wanted."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

from analysis import AnalysedPage
from docflow.pipeline.options import PLAIN_BLOCKS, SEARCHABLE_PDF, Options
from ocr import Notice
from ocr.document import Document

WRITERS = {
    "text": "analysis.text:write_text",
    "tables": "analysis.tables.files:write_tables",
    "forms": "analysis.forms.files:write_forms",
    "blocks": "analysis.blocks:write_blocks",
    PLAIN_BLOCKS: "analysis.blocks:write_blocks",
    "markdown": "analysis.markdown:write_markdown",
}
BLOCK_FEATURES = {"tables": "TABLES", "forms": "FORMS", "blocks": "LAYOUT"}


def load(options: Options) -> None:
    """Import ahead of time what these outputs take."""
    _writers(options)
    if options.wants("pdf", "pdfa"):
        import_module("ocr.searchable.pdfa" if options.wants("pdfa") else "ocr.searchable")


def write_analysis(options: Options, pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    """Write every output but the PDF, and return the files' names."""
    writers = _writers(options)
    if "blocks" in writers:
        writers.pop(PLAIN_BLOCKS, None)  # both write one file
    features = [feature for output, feature in BLOCK_FEATURES.items() if options.wants(output)]
    for output in writers.keys() & {"blocks", PLAIN_BLOCKS}:
        writers[output] = partial(writers[output], features=features)
    return [name for write in writers.values() for name in write(pages, folder)]


def write_pdf(
    document: Document, options: Options, pages: Iterable[AnalysedPage], folder: Path
) -> list[Notice]:
    from ocr.searchable import write_searchable

    target = folder / SEARCHABLE_PDF
    warnings = write_searchable(document, (analysed.page for analysed in pages), target)
    if options.wants("pdfa"):
        from ocr.searchable.pdfa import make_pdfa

        warnings += make_pdfa(target, options.password)
    return warnings


def _writers(options: Options) -> dict[str, Callable[..., list[str]]]:
    return {output: resolve_name(name) for output, name in WRITERS.items() if options.wants(output)}

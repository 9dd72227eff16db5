"""Run modules on a document, and write its prose, their annotations and the entities."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from analysis import AnalysedPage, nlp
from analysis.nlp.annotation import Entity
from analysis.nlp.columns import as_csv
from analysis.nlp.spacy import Spacy
from analysis.writers.formulas import escape_formula
from analysis.writers.jsonfile import json_list
from analysis.writers.prose import Prose
from ocr import Notice

PROSE_FILE, ENTITIES_FILE = "prose.txt", "entities.json"
MODULE_FAILED = "module_failed"


def annotate_ahead(analysed: AnalysedPage, names: Sequence[str]) -> None:
    """Annotate a page as it is read, so that all workers share what assembly would do alone."""
    for name in names:
        with suppress(Exception):  # it will be met again, and reported, in `write_annotations`
            if isinstance(module := nlp.load(name), Spacy):
                analysed.annotated[name] = module.annotate_ahead(Prose([analysed]).text)


def write_annotations(
    pages: Iterable[AnalysedPage], names: Sequence[str], folder: Path
) -> tuple[list[str], list[Notice]]:
    """Return the files' names, and a warning for each module that failed."""
    prose = Prose(pages)
    (folder / PROSE_FILE).write_bytes(prose.text.encode())
    written, warnings = [PROSE_FILE], []
    entities: dict[str, list[Entity]] = {}
    for name in names:
        try:
            module = nlp.load(name)
            ahead = (each.annotated[name] for each in pages if name in each.annotated)
            result = _process(module, prose.text, ahead)
            conversions = list(_conversions(module, nlp.text_id(prose.text), result))
            if hasattr(module, "entities"):
                entities[name] = module.entities(result)
        except Exception as error:
            reason = str(error) or type(error).__name__
            warnings.append(Notice(MODULE_FAILED, f"{name} could not annotate the text. {reason}"))
            continue
        for suffix, content in conversions:
            written.append(f"annotations-{name}.{suffix}")
            (folder / written[-1]).write_bytes(content.encode())
    if entities:
        with json_list(folder / ENTITIES_FILE, "entities") as add:
            add(_gather(entities, prose))
        written.append(ENTITIES_FILE)
    return written, warnings


def _process(module: nlp.Module, text: str, ahead: Iterable[bytes]) -> str:
    if isinstance(module, Spacy):
        return module.process_rest(text, ahead)
    (outcome,) = nlp.process_all(module, [text])
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _conversions(module: nlp.Module, id: str, result: str) -> Iterator[tuple[str, str]]:
    def converted(format: str) -> tuple[str, str]:
        content = module.convert(id, result, format)
        return format, _without_formulas(content) if format == "csv" else content

    if hasattr(module, "formats"):
        yield from map(converted, module.formats)
        return
    yield "txt", result
    with suppress(Exception):  # NLPipe's modules do not list their formats, and most have CSV
        yield converted("csv")


def _without_formulas(table: str) -> str:
    """Escape tokens such as =A1, which a spreadsheet would run as formulas."""
    rows = csv.reader(io.StringIO(table, newline=""))
    header = next(rows, [])
    return as_csv(header, ([*map(escape_formula, row)] for row in rows))


def _gather(entities: dict[str, list[Entity]], prose: Prose) -> list[dict[str, Any]]:
    """One entry for each name and label, the most mentioned first."""
    groups = defaultdict(list)
    for module, found in entities.items():
        for entity in found:
            start, end = entity.start, entity.end
            mention = {"page": prose.page_at(start), "start": start, "end": end}
            groups[entity.text, entity.label, module].append(mention)
    return [
        {
            "text": text,
            "label": label,
            "module": module,
            "count": len(mentions),
            "pages": sorted({mention["page"] for mention in mentions}),
            "mentions": mentions,
        }
        for (text, label, module), mentions in sorted(groups.items(), key=lambda g: -len(g[1]))
    ]

"""All of a module's results as one CSV file, made while it is being sent."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from analysis import nlp
from analysis.writers.formulas import escape_formula
from docflow.jobs.models import TextQueue
from docflow.jobs.texts.queues import results
from docflow.nlpipe.client import without_bom

Rows = list[list[str]]

RAW_HEADER = ["id", "result"]
RESULTS_TRIED = 100  # for one that the module can convert, before the results go out raw
CHUNK_CHARACTERS = 2**16


def csv_of(queues: Sequence[TextQueue], namespace_names: Mapping[str, str]) -> Iterator[str]:
    """Ids are unique only within a namespace, so where there are several, a column says which."""
    header, rows_of = _layout(queues)
    is_mixed = len(queues) > 1

    def rows() -> Iterator[list[str]]:
        yield ["namespace"] * is_mixed + header
        for queue in sorted(queues, key=lambda queue: namespace_names[queue.namespace]):
            for id, result in results(queue):
                for row in rows_of(id, result):
                    yield [namespace_names[queue.namespace]] * is_mixed + row

    return _chunks(rows())


def _layout(queues: Sequence[TextQueue]) -> tuple[list[str], Callable[[str, str], Rows]]:
    """The module's own columns if it has CSV, and otherwise each id with its raw result."""
    for id, result in islice(chain.from_iterable(map(results, queues)), RESULTS_TRIED):
        with suppress(Exception):  # a module of the operator's may raise anything
            module = nlp.load(queues[0].module)
            header = _converted(module, id, result)[0]
            return header, partial(_body, module, len(header))
    return RAW_HEADER, lambda id, result: [[id, result]]


def _converted(module: nlp.Module, id: str, result: str) -> Rows:
    return list(csv.reader(io.StringIO(module.convert(id, without_bom(result), "csv"), newline="")))


def _body(module: nlp.Module, width: int, id: str, result: str) -> Rows:
    try:
        return _converted(module, id, result)[1:]
    except Exception as error:  # one worker's bad result must neither end the file nor vanish
        return [[id, f"This result cannot be converted: {error}", *[""] * (width - 2)]]


def _chunks(rows: Iterable[list[str]]) -> Iterator[str]:
    chunk = io.StringIO()
    writer = csv.writer(chunk)
    for row in rows:
        writer.writerow(map(escape_formula, row))
        if chunk.tell() >= CHUNK_CHARACTERS:
            yield chunk.getvalue()
            chunk.seek(0)
            chunk.truncate()
    yield chunk.getvalue()

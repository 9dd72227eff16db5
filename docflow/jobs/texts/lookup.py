"""Find texts by the names that their senders know them by."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from docflow.core import database
from docflow.core.database import chunks, placeholders
from docflow.jobs.models import Text, TextQueue
from docflow.jobs.texts.packing import name_digest, unpack


class TextStatus(NamedTuple):
    state: str
    output: str  # the result or the error, once it has ended


def states(queue: TextQueue, names: Iterable[str]) -> dict[str, str]:
    """The state of each name that is known."""
    return dict(_select("name, state", queue, names))


def statuses(queue: TextQueue, names: Iterable[str]) -> dict[str, TextStatus]:
    return {
        name: TextStatus(state, unpack(output) if output else "")
        for name, state, output in _select("name, state, output", queue, names)
    }


def _select(columns: str, queue: TextQueue, names: Iterable[str]) -> Iterator[Any]:
    # In the index's order, so that neighbours share the pages read.
    digests = sorted(name_digest(queue, name) for name in names)
    for chunk in chunks(digests):
        yield from database.execute(
            f"SELECT {columns} FROM {Text._meta.db_table} WHERE digest IN ({placeholders(chunk)})",
            *chunk,
        )

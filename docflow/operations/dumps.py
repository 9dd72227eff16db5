"""The database as files of JSON lines, one for each table, which either kind of database loads."""

import base64
import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.db import connection, transaction
from django.db.models import Model

from docflow.core.database import chunks_by_length, execute

# What describes running processes or sessions, or files that a backup does not hold.
LEFT_OUT = (
    "axes",
    "django_q",
    "sessions",
    "workers.Worker",
    "jobs.Leftover",  # the first release's name for jobs.Orphan
    "jobs.Orphan",
    "jobs.Outage",
    "dashboard.FormSubmission",
)
ROWS_IN_MEMORY = 200  # a text's row may be large


def dump(folder: Path) -> None:
    """Every table as it was at one moment. Nobody who writes meanwhile has to wait."""
    folder.mkdir()
    with _snapshot():
        for model in _models(apps):
            with gzip.open(_file(folder, model), "wt", compresslevel=1) as file:
                file.writelines(f"{json.dumps(row, default=_as_text)}\n" for row in _select(model))


def load(folder: Path, registry: Apps) -> None:
    """Replace every table's rows. `registry` has the models of the version that made the dump."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        for model in _models(registry):
            # Migrating has made roles and permissions.
            execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
            for lines in chunks_by_length(_lines(folder, model), len):
                model._base_manager.bulk_create(_instance(model, line) for line in lines)


def column(folder: Path, model: type[Model], name: str) -> Iterator[Any]:
    return (json.loads(line)[name] for line in _lines(folder, model))


def _models(registry: Apps) -> list[type[Model]]:
    return [
        model
        for model in registry.get_models(include_auto_created=True)
        if not {model._meta.app_label, model._meta.label} & set(LEFT_OUT) and not model._meta.proxy
    ]


def _file(folder: Path, model: type[Model]) -> Path:
    return folder / f"{model._meta.db_table}.jsonl.gz"


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic`, which locks SQLite for writing and on MySQL sees what others commit."""
    if connection.vendor == "mysql":
        execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    execute("BEGIN")
    yield
    execute("ROLLBACK")


def _select(model: type[Model]) -> Iterator[dict[str, Any]]:
    """A page at a time, since MySQL's client holds a query's whole answer in memory."""
    table = model._base_manager.order_by("pk").values()
    rest = table
    while rows := list(rest[:ROWS_IN_MEMORY]):
        yield from rows
        rest = table.filter(pk__gt=rows[-1][model._meta.pk.attname])


def _as_text(value: object) -> str:
    """In the form that its field's `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _lines(folder: Path, model: type[Model]) -> Iterator[str]:
    with gzip.open(_file(folder, model), "rt") as file:
        yield from file


def _instance(model: type[Model], line: str) -> Model:
    row = json.loads(line)
    return model(*(field.to_python(row[field.attname]) for field in model._meta.concrete_fields))

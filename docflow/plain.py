"""Read and write rows in plain SQL, for the statements that every task makes.

The ORM takes several times longer to compile one of these than the database takes to run it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

from docflow.database import marks

Row = TypeVar("Row", bound=Model)


def execute(sql: str, *values: object) -> Sequence[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)  # type: ignore[arg-type]
        return cursor.fetchall()


def first(model: type[Row], where: str, *values: object, lock: str = "") -> Row | None:
    select, convert = _reader(model)
    found = convert(execute(f"{select} WHERE {where} LIMIT 1 {lock}", *values))
    return next((model.from_db(connection.alias, [], row) for row in found), None)


def insert(*rows: Model) -> None:
    """Rows of one model. The database fills in their ids and its own defaults."""
    if not rows:
        return
    meta = rows[0]._meta
    fields = [f for f in meta.concrete_fields if f != meta.auto_field and not f.has_db_default()]
    columns = ", ".join(f"`{field.column}`" for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {meta.db_table} ({columns}) VALUES ({marks(fields)})",
            [[f.get_db_prep_save(getattr(r, f.attname), connection) for f in fields] for r in rows],
        )


def locking(skip_locked: bool = False) -> str:
    """What makes a SELECT lock its rows. On SQLite a transaction is the only writer anyway."""
    if not connection.features.has_select_for_update:
        return ""
    can_skip = connection.features.has_select_for_update_skip_locked
    return connection.ops.for_update_sql(skip_locked=skip_locked and can_skip)


@cache
def _reader(model: type[Model]) -> tuple[str, Callable]:
    """The SELECT of all the model's columns, and what turns its values into Python's."""
    compiler = model._base_manager.order_by().query.get_compiler(connection.alias)
    select, _ = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    return select, lambda found: compiler.apply_converters(found, converters)

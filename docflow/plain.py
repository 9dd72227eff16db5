"""Read and write rows in plain SQL, for the statements that every task makes.

The ORM takes several times longer to compile one of these than the database takes to run it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

from docflow.database import marks

Row = TypeVar("Row", bound=Model)


def execute(sql: str, *values: object) -> Sequence[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)  # type: ignore[arg-type]
        return cursor.fetchall()


def execute_many(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    if len(rows) == 1:  # for which mysqlclient's way of joining rows would be wasted
        execute(sql, *rows[0])
    elif rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)


def first(
    model: type[Row], where: str, *values: object, lock: str = "", along_with: str = ""
) -> Row | None:
    """`along_with` names a foreign key, as for `select_related`."""
    select, build = _reader(model, along_with)
    found = execute(f"{select} WHERE {where} LIMIT 1 {lock}", *values)
    return build(found) if found else None


def insert(*rows: Model) -> None:
    """Rows of one model. The database fills in their ids and its own defaults."""
    if rows:
        statement, fields = _inserter(type(rows[0]))
        execute_many(statement, [_values(row, fields) for row in rows])


def update(row: Model, *names: str, **expressions: str) -> None:
    """Save the named fields, and set other columns to SQL expressions."""
    fields = [field for field in row._meta.concrete_fields if field.name in names]
    changes = {field.column: "%s" for field in fields} | expressions
    assignments = ", ".join(f"`{column}` = {value}" for column, value in changes.items())
    statement = f"UPDATE {row._meta.db_table} SET {assignments} WHERE id = %s"
    execute(statement, *_values(row, fields), row.pk)


@cache
def locking(skip_locked: bool = False) -> str:
    """What makes a SELECT lock its rows. On SQLite a transaction is the only writer anyway."""
    if not connection.features.has_select_for_update:
        return ""
    can_skip = connection.features.has_select_for_update_skip_locked
    return connection.ops.for_update_sql(skip_locked=skip_locked and can_skip)


def _values(row: Model, fields: Sequence[Field]) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]  # `connection` would look it up at every use
    return [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields]


@cache
def _inserter(model: type[Model]) -> tuple[str, list[Field]]:
    meta = model._meta
    fields = [f for f in meta.concrete_fields if f != meta.auto_field and not f.has_db_default()]
    columns = ", ".join(f"`{field.column}`" for field in fields)
    return f"INSERT INTO {meta.db_table} ({columns}) VALUES ({marks(fields)})", fields


@cache
def _reader(model: type[Row], along_with: str) -> tuple[str, Callable[[Sequence[Any]], Row]]:
    """The SELECT of all the columns, and what makes an instance of the one row that it gives."""
    rows = model._base_manager.order_by()
    query = (rows.select_related(along_with) if along_with else rows).query
    compiler = query.get_compiler(DEFAULT_DB_ALIAS)
    select, _ = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    width = len(model._meta.concrete_fields)

    def build(found: Sequence[Any]) -> Row:
        (values,) = compiler.apply_converters(found, converters)
        row = model.from_db(DEFAULT_DB_ALIAS, [], values[:width])
        if along_with:
            related: Any = model._meta.get_field(along_with).related_model
            setattr(row, along_with, related.from_db(DEFAULT_DB_ALIAS, [], values[width:]))
        return row

    return select, build

"""Plain SQL: for what the ORM cannot say, and for the statements that every task makes.

The ORM takes several times longer to compile one of those than the database takes to run it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, JSONField, Model
from django.db.models.base import ModelState

from docflow.database import chunks_by_length, marks

Row = TypeVar("Row", bound=Model)


def execute(sql: str, *values: object) -> Sequence[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)  # type: ignore[arg-type]
        return cursor.fetchall()


def scalar(sql: str, *values: object) -> Any:
    """The first column of the first row, or None if there is no row."""
    found = execute(sql, *values)
    return found[0][0] if found else None


def first(
    model: type[Row], where: str, *values: object, lock: str = "", along_with: str = ""
) -> Row | None:
    """`along_with` names a foreign key, as for `select_related`."""
    select, build = _reader(model, along_with)
    found = execute(f"{select} WHERE {where} LIMIT 1 {lock}", *values)
    return build(found) if found else None


def write(sql: str, *values: object) -> None:
    """In a transaction on MySQL this waits to go with the next statement, or with the commit."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "mysql" and database.in_atomic_block:
        database.validate_no_broken_transaction()
        database.connection.put_off(sql, values)
    else:
        execute(sql, *values)


def insert(*rows: Model) -> None:
    """Rows of one model. The database fills in their ids and its own defaults."""
    if not rows:
        return
    start, fields = _inserter(type(rows[0]))
    for some in chunks_by_length((_values(row, fields) for row in rows), _text_length):
        places = ", ".join([f"({marks(fields)})"] * len(some))
        write(start + places, *(value for row in some for value in row))


def update(row: Model, *names: str, **expressions: str) -> None:
    """Save the named fields, and set other columns to SQL expressions."""
    fields = [field for field in row._meta.concrete_fields if field.name in names]
    changes = {field.column: "%s" for field in fields} | expressions
    assignments = ", ".join(f"`{column}` = {value}" for column, value in changes.items())
    statement = f"UPDATE {row._meta.db_table} SET {assignments} WHERE id = %s"
    write(statement, *_values(row, fields), row.pk)


@cache
def locking(skip_locked: bool = False) -> str:
    """What makes a SELECT lock its rows. On SQLite a transaction is the only writer anyway."""
    if not connection.features.has_select_for_update:
        return ""
    can_skip = connection.features.has_select_for_update_skip_locked
    return connection.ops.for_update_sql(skip_locked=skip_locked and can_skip)


def _values(row: Model, fields: Sequence[Field]) -> list[Any]:
    def stored(field: Field) -> Any:
        value = getattr(row, field.attname)
        is_plain = type(value) in (int, str) and not isinstance(field, JSONField)
        return value if is_plain else field.get_db_prep_save(value, connection)

    return [stored(field) for field in fields]


def _text_length(values: Sequence[object]) -> int:
    return sum(len(value) for value in values if isinstance(value, str))


@cache
def _inserter(model: type[Model]) -> tuple[str, list[Field]]:
    meta = model._meta
    fields = [f for f in meta.concrete_fields if f != meta.auto_field and not f.has_db_default()]
    columns = ", ".join(f"`{field.column}`" for field in fields)
    return f"INSERT INTO {meta.db_table} ({columns}) VALUES ", fields


@cache
def _reader(model: type[Row], along_with: str) -> tuple[str, Callable[[Sequence[Any]], Row]]:
    """The SELECT of all the columns, and what makes an instance of the one row that it gives."""
    rows = model._base_manager.order_by()
    query = (rows.select_related(along_with) if along_with else rows).query
    compiler = query.get_compiler(DEFAULT_DB_ALIAS)
    select, _ = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    width = len(model._meta.concrete_fields)
    related: Any = along_with and model._meta.get_field(along_with).related_model

    def build(found: Sequence[Any]) -> Row:
        (values,) = compiler.apply_converters(found, converters)
        row = _instance(model, values[:width])
        if related:
            row._state.fields_cache[along_with] = _instance(related, values[width:])
        return row

    return select, build


def _instance(model: type[Row], values: Sequence[Any]) -> Row:
    """Made as unpickling makes one, since a model's constructor takes longer than the query."""
    row, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    vars(row).update(zip(_attribute_names(model), values, strict=True), _state=state)
    return row


@cache
def _attribute_names(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]

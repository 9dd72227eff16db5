"""Helpers that behave alike on SQLite and MySQL, and on machines whose clocks differ."""

import hashlib
import logging
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.models import Expression
from django.db.models.functions import Now
from django.dispatch import receiver

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

OUTAGES = (OperationalError, InterfaceError)
MYSQL_DEADLOCK = 1213
DEADLOCK_RETRIES = 8
BATCH_ROWS = 500  # rows in one statement
SAFE_BYTES = 2**19  # a statement of this size fits even a max_allowed_packet of 1 MB
BATCH_CHARACTERS = SAFE_BYTES // 4  # in one statement; UTF-8 takes up to four bytes for each
SQLITE_MAX_ROW_BYTES = 10**9
USABLE_SHARE = 0.9  # of a statement, since escaping makes a value longer


@receiver(connection_created)
def _refuse_plain_connection(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """MariaDB's client library goes on without TLS if the server has none, even when required."""
    if connection.settings_dict.get("REQUIRE_TLS"):
        with connection.cursor() as cursor:
            cursor.execute("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
            _name, cipher = cursor.fetchone()
        if not cipher:
            connection.close()
            raise OperationalError("ssl-mode or ssl-ca requires TLS, and the server offers none")


def from_now(seconds: float) -> Expression:
    """A moment by the database's clock, the only one that every machine shares."""
    return Now() + timedelta(seconds=seconds)


def now() -> datetime:
    """The current time by the database's clock."""
    return datetime.fromisoformat(str(scalar(f"SELECT {from_now_in_sql()}"))).replace(tzinfo=UTC)


@cache
def from_now_in_sql(seconds: int = 0) -> str:
    """`from_now`, for the few statements that run too often to go through the ORM."""
    if connection.vendor == "mysql":
        return f"CURRENT_TIMESTAMP(6) + INTERVAL {seconds:d} SECOND"
    return f"STRFTIME('%%Y-%%m-%%d %%H:%%M:%%f', 'NOW', '{seconds:d} SECONDS')"


def placeholders(values: Sized) -> str:
    """The placeholders of an IN list."""
    return ", ".join(["%s"] * len(values))


def chunks(values: Sequence[Value], size: int = BATCH_ROWS) -> Iterator[Sequence[Value]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def chunks_by_length(
    values: Iterable[Value], length: Callable[[Value], int]
) -> Iterator[list[Value]]:
    """Like `chunks`, but also limited by total length. A value over the limit is sent alone."""
    some: list[Value] = []
    total = 0
    for value in values:
        size = length(value)
        if some and (len(some) == BATCH_ROWS or total + size > BATCH_CHARACTERS):
            yield some
            some, total = [], 0
        some.append(value)
        total += size
    if some:
        yield some


def digest(text: str) -> str:
    """A short index key for `text`. It compares exactly, though MySQL ignores case."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def transactional(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Run the function in one transaction, and again if MySQL undoes it to end a deadlock."""
    once = transaction.atomic(function)

    @wraps(function)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        if connection.in_atomic_block:  # a deadlock undoes the caller too, so it has to retry
            return function(*args, **kwargs)
        for retry in range(DEADLOCK_RETRIES):
            try:
                return once(*args, **kwargs)
            except OperationalError as error:
                if error.args[:1] != (MYSQL_DEADLOCK,):
                    raise
            time.sleep(random.uniform(0, 0.002 * 2**retry))
        return once(*args, **kwargs)

    return run


@contextmanager
def throttled(pause_share: float = 0.25) -> Iterator[None]:
    """Sleep for a share of the time that the block took, so that other writers get a turn."""
    start = time.monotonic()
    yield
    time.sleep((time.monotonic() - start) * pause_share)


@contextmanager
def surviving_errors(activity: str) -> Iterator[None]:
    """Keep an endless loop alive: log any error, and reconnect for the next round."""
    try:
        yield
    except OUTAGES as error:
        logger.warning("The database failed while %s: %s", activity, error)
        connection.close()
    except Exception:
        logger.exception("Something failed while %s", activity)
        connection.close()


def execute(sql: str, *values: Any) -> Sequence[Any]:
    """Raw SQL, for what the ORM cannot say and for statements over thousands of texts."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def scalar(sql: str, *values: Any) -> Any:
    """The first column of the first row."""
    return execute(sql, *values)[0][0]


def max_value_bytes() -> float:
    """Check large values against this, since MySQL refuses one with what looks like an outage."""
    is_mysql = connection.vendor == "mysql"
    limit = scalar("SELECT @@max_allowed_packet") if is_mysql else SQLITE_MAX_ROW_BYTES
    return limit * USABLE_SHARE

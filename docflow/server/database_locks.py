"""Keep a frozen database, or a process frozen in a transaction, from holding up the others."""

import fcntl
import os
import struct
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection
from django.db.backends.signals import connection_created

FLOCK = struct.Struct("hhqqi")  # Linux's: type, whence, start, length, pid
WRITE_LOCK_BYTE = 120  # of the -shm file: https://www.sqlite.org/walformat.html#locks


def idle_transaction_seconds() -> float:
    """How long a transaction may idle. Workers that it blocks must still renew leases in time."""
    return max(2, settings.LEASE_SECONDS / 2)


def set_timeouts() -> None:
    """Set timeouts on both ends: a peer that freezes or loses power closes no connection."""
    if connection.vendor == "mysql":
        for option in ("read_timeout", "write_timeout"):
            connection.settings_dict["OPTIONS"].setdefault(option, 2 * settings.LEASE_SECONDS)
        connection_created.connect(_limit_idle_transactions)


def _limit_idle_transactions(connection: Any, **_: Any) -> None:
    """The server then undoes a silent client's transaction, on whichever machine that client is."""
    if "MariaDB" in connection.connection.get_server_info():  # known without a query
        with connection.cursor() as cursor:
            cursor.execute(f"SET idle_transaction_timeout = {idle_transaction_seconds():.0f}")
    else:
        others = [one for one in connection.execute_wrappers if type(one) is not TransactionTimeout]
        connection.execute_wrappers = [TransactionTimeout(connection), *others]


class TransactionTimeout:
    """Shortens MySQL's `wait_timeout` for the length of each transaction.

    MySQL has no timeout for idle transactions alone, and a connection must be free to rest between
    them. Finding and killing the idle ones from outside would need the global PROCESS privilege.
    """

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._is_short = False

    def __call__(self, execute: Callable[..., Any], *statement: Any) -> Any:
        self._adjust()  # Django has no hook for a rollback, so the next statement notices that
        return execute(*statement)

    def _adjust(self) -> None:
        if self._is_short == self._connection.in_atomic_block:
            return
        self._is_short = self._connection.in_atomic_block
        seconds = f"{idle_transaction_seconds():.0f}" if self._is_short else "DEFAULT"
        with self._connection.cursor() as cursor:
            cursor.execute(f"SET wait_timeout = {seconds}")
        if self._is_short:
            self._connection.on_commit(self._adjust, robust=True)


class Writer(NamedTuple):
    pid: int
    cpu_ticks: int


class SqliteLock:
    """Finds who holds SQLite's write lock.

    Only the supervisor may use it. It opens and closes the -shm file, which would release the POSIX
    locks of a process that is connected to the database.
    """

    def __init__(self) -> None:
        self._writer: Writer | None = None
        self._since = time.monotonic()

    def frozen_holder(self) -> int | None:
        """The process that has had the write lock for long, and done nothing meanwhile."""
        if (writer := _writer()) != self._writer:
            self._writer, self._since = writer, time.monotonic()
        return (
            writer.pid
            if writer and time.monotonic() - self._since > idle_transaction_seconds()
            else None
        )


def _writer() -> Writer | None:
    if connection.vendor != "sqlite" or sys.platform != "linux":
        return None
    question = FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, WRITE_LOCK_BYTE, 1, 0).ljust(32, b"\0")
    try:
        with Path(f"{connection.settings_dict['NAME']}-shm").open("rb") as file:
            kind, *_, pid = FLOCK.unpack_from(fcntl.fcntl(file, fcntl.F_GETLK, question))
        if kind == fcntl.F_UNLCK:
            return None
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    user_ticks, system_ticks = map(int, fields[11:13])
    return Writer(pid, user_ticks + system_ticks)

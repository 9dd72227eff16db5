"""Check the database's migrations, and apply them under a lock."""

import fcntl
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.apps.registry import Apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.core.management.sql import emit_pre_migrate_signal
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from docflow.core.database import digest, execute, scalar

LOCK_FILE = "migrating.lock"
JOB_TABLE = "ocr_requests"
OLD_TABLE = f"""\
This database holds another program's table {JOB_TABLE}, such as the old OCR service's, and \
docflow needs that name. Nothing was changed.
  1. Let the old service finish its requests, and stop it.
  2. Make an empty database (CREATE DATABASE docflow CHARACTER SET utf8mb4), and grant it to \
docflow's user.
  3. Name that database in DATABASE_URL, and start docflow again."""


class Migrations(NamedTuple):
    applied: set[str]  # to the database
    known: set[str]  # to this version


def migrations() -> Migrations:
    loader = MigrationLoader(connection)
    return Migrations(
        applied={".".join(key) for key in loader.applied_migrations},
        known={".".join(key) for key in loader.graph.nodes},
    )


def needs_migrating() -> bool:
    """Raises ImproperlyConfigured if migrating would meet another program's table."""
    applied, known = migrations()
    if known <= applied:
        return False
    if _has_foreign_job_table():
        raise ImproperlyConfigured(OLD_TABLE)
    return True


def migrate() -> None:
    with _migration_lock():
        if needs_migrating():
            with _keeping_sequences():
                call_command("migrate", verbosity=0, skip_checks=True)


def migrate_to(names: Collection[str]) -> Apps:
    """Apply exactly these migrations, and return the historical models for that state."""
    with _migration_lock():
        executor = MigrationExecutor(connection)
        wanted = [key for key in executor.loader.graph.nodes if ".".join(key) in names]
        targets = list(dict(sorted(wanted)).items())  # each app's last, since names are numbered
        if needs_migrating():
            emit_pre_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
            executor.migrate(targets)
        return executor.loader.project_state(targets).apps


def skip_ids(table: str, last: int) -> None:
    """Make the table's new rows get ids above `last`."""
    if connection.vendor == "mysql":
        execute(f"ALTER TABLE {table} AUTO_INCREMENT = {last + 1:d}")
    elif execute("SELECT seq FROM sqlite_sequence WHERE name = %s", table):
        execute("UPDATE sqlite_sequence SET seq = MAX(seq, %s) WHERE name = %s", last, table)
    else:
        execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", table, last)


def _has_foreign_job_table() -> bool:
    with connection.cursor() as cursor:
        if JOB_TABLE not in connection.introspection.table_names(cursor):
            return False
        # Django's description of a SQLite table fails on one with a generated column like ours.
        cursor.execute(f"SELECT * FROM {JOB_TABLE} LIMIT 0")
        return "client_id" not in {column[0] for column in cursor.description}


@contextmanager
def _keeping_sequences() -> Iterator[None]:
    """Django alters a SQLite table by copying it, which frees the ids of its last deleted rows."""
    is_migrated = "django_migrations" in connection.introspection.table_names()
    has_sequences = connection.vendor == "sqlite" and is_migrated
    sequences = execute("SELECT name, seq FROM sqlite_sequence") if has_sequences else []
    try:
        yield
    finally:
        for table, last in sequences:
            skip_ids(table, last)


@contextmanager
def _migration_lock() -> Iterator[None]:
    """Commands that start together must not both migrate."""
    if connection.vendor == "mysql":
        # Lock names are shared by all of a server's databases, and hold 64 characters at most.
        name = f"docflow.{digest(connection.settings_dict['NAME'])[:32]}"
        if scalar("SELECT GET_LOCK(%s, 600)", name) != 1:
            raise OperationalError("another machine has been migrating it for ten minutes")
        yield
        connection.close()  # which releases the lock
    else:
        with (settings.DATA_DIR / LOCK_FILE).open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

"""What the commands that use the database have in common."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

JOB_TABLE = "ocr_requests"
OLD_TABLE = f"""\
This database holds another program's table {JOB_TABLE}, such as the old OCR service's, and \
docflow needs that name. Nothing was changed.
  1. Let the old service finish its requests, and stop it.
  2. Make an empty database (CREATE DATABASE docflow CHARACTER SET utf8mb4), and grant it to \
docflow's user.
  3. Name that database in DATABASE_URL, and start docflow again."""


@contextmanager
def configured() -> Iterator[None]:
    """Start Django and bring the database up to date. A fault in the settings ends in one line."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "docflow.settings"
    try:
        django.setup()
        from docflow.accounts.clients import check_secret_key

        _migrate()
        check_secret_key()
        yield
    except ImproperlyConfigured as error:
        sys.exit(f"docflow: {error}")
    except OperationalError as error:
        sys.exit(f"docflow: cannot use the database (DATABASE_URL): {error}")


def _migrate() -> None:
    with _alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            _refuse_old_table()
            call_command("migrate", verbosity=0, skip_checks=True)


def _refuse_old_table() -> None:
    with connection.cursor() as cursor:
        if JOB_TABLE not in connection.introspection.table_names(cursor):
            return
        columns = connection.introspection.get_table_description(cursor, JOB_TABLE)
    if "client_id" not in {column.name for column in columns}:
        raise ImproperlyConfigured(OLD_TABLE)


@contextmanager
def _alone() -> Iterator[None]:
    """Commands that start together must not both migrate."""
    if connection.vendor == "mysql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT GET_LOCK(CONCAT('docflow.', MD5(DATABASE())), 600)")
            if cursor.fetchone() != (1,):
                raise OperationalError("another machine has been migrating it for ten minutes")
        yield
        connection.close()  # which releases the lock
    else:
        with (settings.DATA_DIR / "migrating.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

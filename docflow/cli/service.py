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
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _alone() -> Iterator[None]:
    """Commands that start together must not both migrate."""
    if connection.vendor == "mysql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT GET_LOCK(CONCAT('docflow.', MD5(DATABASE())), 600)")
        yield
        connection.close()  # which releases the lock
    else:
        with (settings.DATA_DIR / "migrating.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

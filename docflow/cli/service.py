"""What the commands that use the database have in common."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection

from docflow.operations import schema


def start_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "docflow.settings"
    try:
        django.setup()
    except OSError as error:  # as when the data folder is another user's
        raise ImproperlyConfigured(f"DOCFLOW_DATA_DIR cannot be used: {error}") from error


def check_data_folder() -> None:
    """Raise if the folder is read-only. A full disk passes, so jobs can be deleted."""
    paths = [settings.DATA_DIR, settings.DATA_DIR / schema.LOCK_FILE, settings.RUN_DIR]
    paths += settings.RUN_DIR.iterdir()
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        paths += [database.parent, database]
    for path in paths:
        if not os.access(path, os.W_OK) and path.exists():
            raise ImproperlyConfigured(
                f"cannot write to {path}. Mount it read-write and let this user write to it, or "
                "name another folder in DOCFLOW_DATA_DIR."
            )


@contextmanager
def configured(migrate: bool = True) -> Iterator[None]:
    """Start Django and bring the database up to date. A bad setting exits with one line."""
    try:
        start_django()
        if migrate:
            from docflow.accounts.clients import check_secret_key

            check_data_folder()
            schema.migrate()
            check_secret_key()
        yield
    except ImproperlyConfigured as error:
        sys.exit(f"docflow: {error}")
    except DatabaseError as error:
        sys.exit(f"docflow: cannot use the database (DATABASE_URL): {error}")

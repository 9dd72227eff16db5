"""What the commands that use the database have in common."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError

from docflow.operations import schema


def start_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "docflow.settings"
    try:
        django.setup()
    except OSError as error:  # as when the data folder is another user's
        raise ImproperlyConfigured(f"DOCFLOW_DATA_DIR cannot be used: {error}") from error


@contextmanager
def configured(migrate: bool = True) -> Iterator[None]:
    """Start Django and bring the database up to date. A fault in the settings ends in one line."""
    try:
        start_django()
        if migrate:
            from docflow.accounts.clients import check_secret_key

            schema.migrate()
            check_secret_key()
        yield
    except ImproperlyConfigured as error:
        sys.exit(f"docflow: {error}")
    except DatabaseError as error:
        sys.exit(f"docflow: cannot use the database (DATABASE_URL): {error}")

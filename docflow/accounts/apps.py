from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import pre_migrate

from docflow import plain


class AccountsConfig(AppConfig):
    name = "docflow.accounts"

    def ready(self) -> None:
        pre_migrate.connect(_make_tables_hold_any_text, sender=self)


def _make_tables_hold_any_text(**_: Any) -> None:
    """MariaDB's own default is Latin-1, in which a Greek page or file name cannot be stored."""
    if (
        connection.vendor == "mysql"
        and plain.scalar("SELECT @@character_set_database") != "utf8mb4"
    ):
        plain.execute("ALTER DATABASE CHARACTER SET utf8mb4")

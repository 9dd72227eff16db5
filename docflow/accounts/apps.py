from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import pre_migrate


class AccountsConfig(AppConfig):
    name = "docflow.accounts"

    def ready(self) -> None:
        pre_migrate.connect(_make_tables_hold_any_text, sender=self)


def _make_tables_hold_any_text(**_: Any) -> None:
    """MariaDB's own default is Latin-1, in which a Greek page or file name cannot be stored."""
    if connection.vendor != "mysql":
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT @@character_set_database")
        if cursor.fetchone()[0] != "utf8mb4":
            cursor.execute("ALTER DATABASE CHARACTER SET utf8mb4")

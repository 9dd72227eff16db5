from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import pre_migrate


class AccountsConfig(AppConfig):
    name = "docflow.accounts"

    def ready(self) -> None:
        pre_migrate.connect(_use_utf8mb4, sender=self)


def _use_utf8mb4(**_: Any) -> None:
    """MariaDB's own default is Latin-1, in which a Greek page or file name cannot be stored."""
    if connection.vendor != "mysql":
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT @@character_set_database")
        if cursor.fetchone()[0] != "utf8mb4":
            cursor.execute("ALTER DATABASE CHARACTER SET utf8mb4")

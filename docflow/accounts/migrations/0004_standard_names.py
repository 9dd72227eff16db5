"""Only Python's names change. The columns keep theirs."""

from django.db import migrations, models
from django.db.migrations.operations.base import Operation


def renamed(name: str, blank: bool = False) -> list[Operation]:
    column, field = f"sealed_{name}", f"encrypted_{name}"
    return [
        migrations.RenameField("client", column, field),
        migrations.AlterField("client", field, models.TextField(db_column=column, blank=blank)),
    ]


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_revoke_staff_credentials")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                *renamed("secret_key"),
                *renamed("webhook_secret"),
                *renamed("callback_password", blank=True),
            ]
        )
    ]

"""Only Python's names change. The columns keep theirs."""

from django.db import migrations, models


def renamed(name, **options):
    column, field = f"sealed_{name}", f"encrypted_{name}"
    return [
        migrations.RenameField("client", column, field),
        migrations.AlterField("client", field, models.TextField(db_column=column, **options)),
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

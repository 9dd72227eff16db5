"""Let entries be rebuilt in place. The service does that in the background."""

from typing import Any

from django.db import migrations, models

SQLITE_TRIGGER = """CREATE TRIGGER entry_changed AFTER UPDATE ON search_entry BEGIN
    INSERT INTO search_tokens (search_tokens, rowid, tokens, client_id)
    VALUES ('delete', old.id, old.tokens, old.client_id);
    INSERT INTO search_tokens (rowid, tokens, client_id) VALUES (new.id, new.tokens, new.client_id);
END"""


def allow_rebuilding(apps: Any, editor: Any) -> None:
    vendor = editor.connection.vendor
    if vendor == "sqlite":
        editor.execute(SQLITE_TRIGGER)
    if not apps.get_model("search", "Entry").objects.exists():
        apps.get_model("search", "IndexState").objects.create(format=f"2-{vendor}", stale_below=0)


def drop_trigger(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "sqlite":
        editor.execute("DROP TRIGGER entry_changed")


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="IndexState",
            fields=[
                ("id", models.SmallIntegerField(default=1, primary_key=True, serialize=False)),
                ("format", models.CharField(max_length=32)),
                ("stale_below", models.BigIntegerField()),
            ],
        ),
        migrations.RunPython(allow_rebuilding, drop_trigger),
    ]

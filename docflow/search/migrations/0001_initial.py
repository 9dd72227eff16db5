import sqlite3
from typing import Any

from django.db import migrations, models

FULL_TEXT_INDEX = {
    "mysql": ["CREATE FULLTEXT INDEX entry_tokens ON search_entry (tokens)"],
    "sqlite": [
        """CREATE VIRTUAL TABLE search_tokens USING fts5(
            tokens, client_id,
            content=search_entry, content_rowid=id, columnsize=0, tokenize="ascii tokenchars _"
        )""",
        """CREATE TRIGGER entry_added AFTER INSERT ON search_entry BEGIN
            INSERT INTO search_tokens (rowid, tokens, client_id)
            VALUES (new.id, new.tokens, new.client_id);
        END""",
        """CREATE TRIGGER entry_removed AFTER DELETE ON search_entry BEGIN
            INSERT INTO search_tokens (search_tokens, rowid, tokens, client_id)
            VALUES ('delete', old.id, old.tokens, old.client_id);
        END""",
    ],
}


def add_full_text_index(apps: Any, editor: Any) -> None:
    for statement in FULL_TEXT_INDEX[editor.connection.vendor]:
        editor.execute(statement)
    if editor.connection.vendor == "sqlite" and sqlite3.sqlite_version_info >= (3, 42):
        # A deleted document's words leave the file at once, and not at some later merge.
        editor.execute("INSERT INTO search_tokens(search_tokens, rank) VALUES('secure-delete', 1)")


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("client_id", models.BigIntegerField()),
                ("tokens", models.TextField()),
                ("text", models.TextField()),
            ],
            options={"indexes": [models.Index(fields=["client_id", "id"], name="entry_of_client")]},
        ),
        migrations.RunPython(add_full_text_index, atomic=False),
    ]

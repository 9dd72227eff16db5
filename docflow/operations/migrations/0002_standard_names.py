"""Only Python's names change. Tables and columns keep theirs."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("operations", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Tally", "CounterRow"),
                migrations.AlterModelTable("CounterRow", "operations_tally"),
                migrations.RenameField("digest", "turn", "revision"),
                migrations.AlterField(
                    "digest", "revision", models.PositiveIntegerField(db_column="turn", default=0)
                ),
                migrations.RenameField("digest", "told", "reported"),
                migrations.AlterField(
                    "digest", "reported", models.JSONField(db_column="told", default=list)
                ),
            ]
        )
    ]

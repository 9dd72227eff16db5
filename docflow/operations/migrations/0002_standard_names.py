"""Only Python's names change. The table keeps its own."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("operations", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Tally", "CounterRow"),
                migrations.AlterModelTable("CounterRow", "operations_tally"),
            ]
        )
    ]

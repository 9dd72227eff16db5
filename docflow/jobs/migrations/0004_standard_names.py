"""Only Python's names change. Tables and columns keep theirs."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_options_as_one_value")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveIndex("job", "job_by_door"),
                migrations.RenameField("job", "door", "protocol"),
                migrations.AlterField(
                    "job", "protocol", models.CharField(db_column="door", max_length=24)
                ),
                migrations.AddIndex(
                    "job", models.Index(fields=["protocol", "id"], name="job_by_door")
                ),
                migrations.RenameModel("Leftover", "Orphan"),
                migrations.AlterModelTable("Orphan", "jobs_leftover"),
            ]
        )
    ]

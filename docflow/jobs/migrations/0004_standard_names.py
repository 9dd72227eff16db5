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
                migrations.RenameField("job", "sealed_password", "encrypted_password"),
                migrations.AlterField(
                    "job",
                    "encrypted_password",
                    models.TextField(db_column="sealed_password", blank=True),
                ),
                migrations.RenameField("orphan", "is_condemned", "is_deleting"),
                migrations.AlterField(
                    "orphan",
                    "is_deleting",
                    models.BooleanField(db_column="is_condemned", default=False),
                ),
            ]
        )
    ]

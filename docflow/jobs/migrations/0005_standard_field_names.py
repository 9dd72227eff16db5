"""Only Python's names change. Tables and columns keep theirs."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_standard_names")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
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

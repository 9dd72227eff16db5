import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dashboard", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FormSubmission",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                (
                    "at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
                ("encrypted_answer", models.TextField(blank=True)),
                ("has_failed", models.BooleanField(default=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="activity",
            name="changes",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="activity",
            name="deed",
            field=models.CharField(db_index=True, max_length=255),
        ),
        migrations.SeparateDatabaseAndState(  # the column keeps its name
            state_operations=[
                migrations.RenameField("activity", "deed", "action"),
                migrations.AlterField(
                    "activity",
                    "action",
                    models.CharField(db_column="deed", db_index=True, max_length=255),
                ),
            ]
        ),
    ]

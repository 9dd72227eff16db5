import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0004_standard_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredSubdocument",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("name", models.CharField(blank=True, max_length=255)),
                ("first_page", models.PositiveIntegerField()),
                ("last_page", models.PositiveIntegerField()),
                ("pages", models.JSONField()),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subdocuments",
                        to="jobs.job",
                    ),
                ),
            ],
            options={
                "ordering": ["job_id", "number"],
                "constraints": [
                    models.UniqueConstraint(fields=("job", "first_page"), name="subdocument_once")
                ],
            },
        ),
    ]

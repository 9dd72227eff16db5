import django.db.models.deletion
from django.db import migrations, models

import docflow.compat.enhancer.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="jobs.job",
                    ),
                ),
                ("document", models.CharField(max_length=64)),
                ("number", models.PositiveIntegerField()),
                ("bucket", models.CharField(max_length=255)),
                ("key", models.TextField()),
                ("version", models.CharField(max_length=255)),
                (
                    "analysis_id",
                    models.CharField(
                        default=docflow.compat.enhancer.models.new_job_id, max_length=64
                    ),
                ),
                (
                    "text_id",
                    models.CharField(
                        default=docflow.compat.enhancer.models.new_job_id, max_length=64
                    ),
                ),
                ("summary", models.JSONField(default=dict)),
                ("analysis_key", models.CharField(blank=True, max_length=255)),
                ("text_key", models.CharField(blank=True, max_length=255)),
                ("completed_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("document", "number"), name="submission_once")
                ],
            },
        ),
    ]

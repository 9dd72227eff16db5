"""Let watches take Office files, mail and the like, but not the watches that exist already."""

import hashlib
from typing import Any

from django.db import migrations, models


def keep_to_scans(apps: Any, schema_editor: Any) -> None:
    watches = apps.get_model("buckets", "Watch").objects
    watches.update(formats="scans")
    for watch in watches.exclude(setting=""):
        place = f"{watch.bucket}/{watch.folder}" if watch.folder else watch.bucket
        apps.get_model("buckets", "ScansFolder").objects.get_or_create(
            digest=hashlib.sha256(place.encode()).hexdigest()
        )


class Migration(migrations.Migration):
    dependencies = [("buckets", "0004_split")]

    operations = [
        migrations.CreateModel(
            name="ScansFolder",
            fields=[("digest", models.CharField(max_length=64, primary_key=True, serialize=False))],
        ),
        migrations.AddField(
            model_name="watch",
            name="formats",
            field=models.CharField(
                blank=True,
                choices=[
                    ("all", "Every format that docflow reads"),
                    ("scans", "Only PDFs and images"),
                ],
                default="all",
                max_length=8,
                verbose_name="what to take",
            ),
        ),
        migrations.AddField(
            model_name="watch",
            name="skipped",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.RunPython(keep_to_scans, migrations.RunPython.noop),
    ]

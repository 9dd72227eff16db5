from collections import defaultdict
from json import dumps, loads
from typing import Any

from django.db import migrations, models

JOBS_AT_ONCE = 900


def gather_options(apps: Any, schema_editor: Any) -> None:
    jobs, last = apps.get_model("jobs", "Job").objects.order_by("pk"), 0
    columns = ("pk", "outputs", "language", "modules")
    while rows := list(jobs.filter(pk__gt=last).values(*columns)[:JOBS_AT_ONCE]):
        last, alike = rows[-1]["pk"], defaultdict(list)
        for row in rows:
            pk = row.pop("pk")
            alike[dumps(row)].append(pk)
        for options, ids in alike.items():
            jobs.filter(pk__in=ids).update(stored_options=loads(options))


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_turns_and_outages")]

    operations = [
        # Nullable, so that SQLite need not copy the table, which would reset its id sequence.
        migrations.AddField("job", "stored_options", models.JSONField(null=True)),
        migrations.RunPython(gather_options),
        migrations.RemoveField("job", "outputs"),
        migrations.RemoveField("job", "language"),
        migrations.RemoveField("job", "modules"),
        migrations.RemoveField("task", "queue"),
    ]

from typing import Any

from django.db import migrations, models


def copy_clients(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.filter(pk=models.OuterRef("job_id"))
    apps.get_model("jobs", "Task").objects.update(
        client_id=models.Subquery(jobs.values("client_id"))
    )


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Outage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("host", models.CharField(max_length=255, unique=True)),
                ("cause", models.TextField()),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="task",
            name="task_claim_order",
        ),
        migrations.AddField(
            model_name="leftover",
            name="problem",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="task",
            name="client_id",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="task",
            name="not_before",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="task",
            name="outages",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                fields=["state", "rank", "client_id", "job", "id"], name="task_turns"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["outages"], name="task_outages"),
        ),
        migrations.RunPython(copy_clients),
    ]

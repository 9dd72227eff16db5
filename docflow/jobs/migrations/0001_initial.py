import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Leftover",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pattern", models.CharField(db_index=True, max_length=255)),
                (
                    "due_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
                ("is_condemned", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="TextQueue",
            fields=[
                ("id", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("namespace", models.CharField(max_length=64)),
                ("module", models.CharField(max_length=64)),
                ("asked_at", models.DateTimeField(null=True)),
                ("problem", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(max_length=64)),
                ("key", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="accounts.client"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("door", models.CharField(max_length=24)),
                ("details", models.JSONField(default=dict)),
                ("collects", models.BooleanField(default=False)),
                ("file_name", models.CharField(max_length=255)),
                ("reference", models.TextField(blank=True, db_column="requestor_reference")),
                (
                    "reference_start",
                    models.GeneratedField(
                        db_persist=True,
                        expression=django.db.models.functions.text.Left("reference", 100),
                        output_field=models.CharField(max_length=100),
                    ),
                ),
                ("outputs", models.JSONField()),
                ("modules", models.JSONField(default=list)),
                ("language", models.CharField(blank=True, max_length=255)),
                ("sealed_password", models.TextField(blank=True)),
                ("priority", models.SmallIntegerField(default=0)),
                ("callback_url", models.TextField(blank=True)),
                ("idempotency_digest", models.CharField(max_length=64, null=True, unique=True)),
                ("request_digest", models.CharField(blank=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("stopped", "Stopped"),
                        ],
                        default="queued",
                        max_length=12,
                    ),
                ),
                (
                    "request_stopped",
                    models.CharField(
                        choices=[("Y", "Yes"), ("N", "No")], default="N", max_length=1
                    ),
                ),
                ("pages", models.PositiveIntegerField(null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("replacement_key", models.CharField(blank=True, max_length=255)),
                ("error_code", models.CharField(blank=True, max_length=64)),
                ("error_message", models.TextField(blank=True)),
                ("warnings", models.JSONField(default=list)),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="accounts.client",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="jobs.document"
                    ),
                ),
                (
                    "resubmission_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "text_queue",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="jobs.textqueue",
                    ),
                ),
            ],
            options={
                "db_table": "ocr_requests",
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "step",
                    models.CharField(
                        choices=[("open", "Open"), ("read", "Read"), ("assemble", "Assemble")],
                        max_length=8,
                    ),
                ),
                ("first_page", models.PositiveIntegerField(default=0)),
                ("last_page", models.PositiveIntegerField(default=0)),
                ("number", models.PositiveIntegerField()),
                ("worker", models.CharField(max_length=128)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("interrupted", "Interrupted"),
                        ],
                        max_length=12,
                    ),
                ),
                ("error_code", models.CharField(blank=True, max_length=64)),
                ("error_message", models.TextField(blank=True)),
                ("started_at", models.DateTimeField()),
                (
                    "ended_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="history",
                        to="jobs.job",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                ("key", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="jobs.job",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="StoredPage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("key", models.CharField(blank=True, max_length=255)),
                ("error_code", models.CharField(blank=True, max_length=64)),
                ("error_message", models.TextField(blank=True)),
                (
                    "read_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stored_pages",
                        to="jobs.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("held", "Held"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("rank", models.IntegerField()),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("fence", models.PositiveIntegerField(default=0)),
                ("holder", models.CharField(blank=True, max_length=128)),
                ("claimed_at", models.DateTimeField(null=True)),
                ("lease_ends_at", models.DateTimeField(null=True)),
                (
                    "step",
                    models.CharField(
                        choices=[("open", "Open"), ("read", "Read"), ("assemble", "Assemble")],
                        max_length=8,
                    ),
                ),
                ("first_page", models.PositiveIntegerField(default=0)),
                ("last_page", models.PositiveIntegerField(default=0)),
                ("queue", models.CharField(max_length=64)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="jobs.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Text",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("held", "Held"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("rank", models.IntegerField()),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("fence", models.PositiveIntegerField(default=0)),
                ("holder", models.CharField(blank=True, max_length=128)),
                ("claimed_at", models.DateTimeField(null=True)),
                ("lease_ends_at", models.DateTimeField(null=True)),
                ("name", models.CharField(max_length=255)),
                ("digest", models.CharField(max_length=32, unique=True)),
                ("size", models.PositiveIntegerField()),
                ("is_suspect", models.BooleanField(default=False)),
                ("ended_at", models.DateTimeField(null=True)),
                ("input", models.BinaryField(null=True)),
                ("output", models.BinaryField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="jobs.job",
                    ),
                ),
                (
                    "queue",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="texts",
                        to="jobs.textqueue",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(fields=("client", "sha256"), name="document_once"),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("job", "name"), name="result_once"),
        ),
        migrations.AddConstraint(
            model_name="storedpage",
            constraint=models.UniqueConstraint(fields=("job", "number"), name="page_once"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                fields=["queue", "state", "rank", "job", "id"], name="task_claim_order"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["lease_ends_at"], name="task_lease"),
        ),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(fields=["queue", "state", "rank", "id"], name="text_claim_order"),
        ),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(fields=["job", "state"], name="text_of_job"),
        ),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(fields=["lease_ends_at"], name="text_lease"),
        ),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(fields=["queue", "ended_at"], name="text_by_end"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["client", "id", "file_name"], name="job_of_client"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["client", "reference_start", "id"], name="job_by_reference"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["client", "status", "id"], name="job_of_client_by_status"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["client", "ended_at"], name="job_of_client_by_end"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "id"], name="job_by_status"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "text_queue"], name="job_by_status_and_kind"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["door", "id"], name="job_by_door"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["request_stopped", "status"], name="job_by_stop_flag"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["created_at"], name="job_by_date"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["started_at"], name="job_by_start"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["text_queue", "id"], name="job_of_text_queue"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.CheckConstraint(
                condition=models.Q(("request_stopped__in", ["Y", "N"])),
                name="request_stopped_is_Y_or_N",
            ),
        ),
    ]

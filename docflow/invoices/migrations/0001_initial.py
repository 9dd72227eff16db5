import django.db.models.deletion
from django.db import migrations, models

import docflow.invoices.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0005_invoice_webhook"),
        ("jobs", "0005_subdocuments"),
    ]

    operations = [
        migrations.CreateModel(
            name="ClientLock",
            fields=[
                ("client_id", models.BigIntegerField(primary_key=True, serialize=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Invoice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_job_id", models.BigIntegerField(db_index=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("review", "To review"),
                            ("passed", "Passed"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("superseded", "Superseded"),
                        ],
                        max_length=12,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("duplicate_of", models.BigIntegerField(null=True)),
                ("duplicate_message", models.CharField(blank=True, max_length=255)),
                ("decided_by", models.CharField(blank=True, max_length=150)),
                ("decided_at", models.DateTimeField(null=True)),
                ("note", models.CharField(blank=True, max_length=500)),
                ("opened_by", models.CharField(blank=True, max_length=150)),
                ("opened_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField()),
                ("kind", models.CharField(max_length=12)),
                ("supplier", models.CharField(blank=True, max_length=255)),
                ("number", models.CharField(blank=True, max_length=255)),
                ("date", models.CharField(blank=True, max_length=10)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("total", models.CharField(blank=True, max_length=32)),
                ("corrected", models.BinaryField(null=True)),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="accounts.client",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invoices",
                        to="jobs.job",
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=docflow.invoices.models.return_to_review,
                        related_name="+",
                        to="invoices.invoice",
                    ),
                ),
            ],
            options={
                "default_permissions": ["change"],
            },
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "invoice",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="invoices.invoice",
                    ),
                ),
                ("data", models.BinaryField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="HistoryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("by", models.CharField(db_column="author", max_length=150)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("corrected", "Corrected"),
                            ("confirmed", "Confirmed"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("reopened", "Reopened"),
                        ],
                        max_length=12,
                    ),
                ),
                ("field", models.CharField(blank=True, max_length=32)),
                ("old", models.TextField(blank=True, db_column="old_value")),
                ("new", models.TextField(blank=True, db_column="new_value")),
                ("note", models.CharField(blank=True, max_length=500)),
                (
                    "invoice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="history",
                        to="invoices.invoice",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(db_index=True, max_length=32)),
                ("received_at", models.DateTimeField()),
                (
                    "invoice",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="invoices.invoice",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddIndex(
            model_name="invoice",
            index=models.Index(fields=["status", "id"], name="invoice_by_status"),
        ),
        migrations.AddIndex(
            model_name="invoice",
            index=models.Index(fields=["client", "id"], name="invoice_of_client"),
        ),
        migrations.AddIndex(
            model_name="invoice",
            index=models.Index(
                fields=["client", "status", "id"], name="invoice_of_client_by_status"
            ),
        ),
        migrations.AddIndex(
            model_name="invoice",
            index=models.Index(fields=["client", "updated_at"], name="invoice_of_client_by_update"),
        ),
        migrations.AddIndex(
            model_name="invoice",
            index=models.Index(fields=["date"], name="invoice_by_date"),
        ),
    ]

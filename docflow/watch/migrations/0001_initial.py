import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Hint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("bucket", models.CharField(max_length=255)),
                ("key", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="KnownFile",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("version", models.CharField(blank=True, max_length=255)),
                ("content", models.CharField(blank=True, max_length=100)),
                ("revision", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "bucket",
                    models.CharField(help_text="A name from DOCFLOW_BUCKETS.", max_length=255),
                ),
                (
                    "folder",
                    models.CharField(
                        blank=True, help_text="Empty for the whole bucket.", max_length=255
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
                (
                    "write",
                    models.CharField(
                        blank=True,
                        help_text="Like pdf,text. If empty, pdf in a folder and enhancer in S3.",
                        max_length=255,
                    ),
                ),
                (
                    "output_folder",
                    models.CharField(
                        blank=True,
                        help_text="In the same bucket. Empty for beside the document.",
                        max_length=255,
                    ),
                ),
                (
                    "done_folder",
                    models.CharField(
                        blank=True,
                        help_text="Where originals go. Empty to leave them in place.",
                        max_length=255,
                    ),
                ),
                (
                    "language",
                    models.CharField(blank=True, help_text="Empty to detect it.", max_length=255),
                ),
                ("priority", models.SmallIntegerField(default=0)),
                ("setting", models.TextField(blank=True, editable=False)),
                (
                    "setting_digest",
                    models.CharField(editable=False, max_length=64, null=True, unique=True),
                ),
                (
                    "listed_at",
                    models.DateTimeField(editable=False, null=True, verbose_name="last listed"),
                ),
                ("problem", models.TextField(blank=True, editable=False)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        help_text="If empty, the first client that was granted the bucket.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="accounts.client",
                    ),
                ),
            ],
            options={
                "verbose_name": "watched folder",
            },
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("buckets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Destination",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("bucket", models.CharField(max_length=255)),
                ("folder", models.CharField(max_length=255)),
            ],
        ),
        migrations.CreateModel(
            name="DefaultOwner",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("needs_grant", models.BooleanField()),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="accounts.client"
                    ),
                ),
            ],
        ),
    ]

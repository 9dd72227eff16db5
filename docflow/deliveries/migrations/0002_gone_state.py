from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("deliveries", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="delivery",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("sending", "Sending"),
                    ("held", "Held"),
                    ("gone", "Gone"),
                    ("delivered", "Delivered"),
                ],
                default="waiting",
                max_length=12,
            ),
        ),
    ]

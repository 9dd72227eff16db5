from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dashboard", "0002_submission"),
    ]

    operations = [
        migrations.AddField(
            model_name="activity",
            name="changes",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="activity",
            name="deed",
            field=models.CharField(db_index=True, max_length=255),
        ),
        migrations.SeparateDatabaseAndState(  # the column keeps its name
            state_operations=[
                migrations.RenameField("activity", "deed", "action"),
                migrations.AlterField(
                    "activity",
                    "action",
                    models.CharField(db_column="deed", db_index=True, max_length=255),
                ),
            ]
        ),
    ]

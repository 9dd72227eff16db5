"""Only Python's names change. Tables and columns keep theirs."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("deliveries", "0002_gone_state")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Try", "DeliveryAttempt"),
                migrations.AlterModelTable("DeliveryAttempt", "deliveries_try"),
                migrations.AlterModelOptions("DeliveryAttempt", {"ordering": ["id"]}),
                migrations.RenameField("delivery", "try_count", "attempt_count"),
                migrations.AlterField(
                    "delivery",
                    "attempt_count",
                    models.PositiveIntegerField(db_column="try_count", default=0),
                ),
                migrations.RenameField("delivery", "woken", "expedited"),
                migrations.AlterField(
                    "delivery", "expedited", models.BooleanField(db_column="woken", default=False)
                ),
                migrations.RenameField("delivery", "may_wake", "may_expedite"),
                migrations.AlterField(
                    "delivery",
                    "may_expedite",
                    models.BooleanField(db_column="may_wake", default=True),
                ),
            ]
        )
    ]

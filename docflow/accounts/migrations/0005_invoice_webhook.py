from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_standard_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="client",
            name="invoice_webhook_url",
            field=models.CharField(blank=True, max_length=2000),
        ),
    ]

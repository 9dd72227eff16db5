from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("buckets", "0003_remember_stored_watches"),
    ]

    operations = [
        migrations.AddField(
            model_name="watch",
            name="split",
            field=models.CharField(blank=True, help_text="Like barcode:ASN.", max_length=255),
        ),
    ]

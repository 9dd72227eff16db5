"""Fix the owner of each stored watch that names none, and record the folders that it writes to."""

import hashlib
from typing import Any
from urllib.parse import parse_qsl

from django.db import migrations


def remember(apps: Any, schema_editor: Any) -> None:
    clients = list(apps.get_model("accounts", "Client").objects.order_by("id"))
    for watch in apps.get_model("buckets", "Watch").objects.all():
        for folder in filter(None, [watch.done_folder, watch.output_folder]):
            apps.get_model("buckets", "Destination").objects.get_or_create(
                {"bucket": watch.bucket, "folder": folder}, digest=_digest(watch.bucket, folder)
            )
        options = dict(parse_qsl(watch.setting.partition("?")[2]))
        if clients and not watch.owner_id and "owner" not in options:
            granted = [client for client in clients if watch.bucket in client.buckets]
            active = [client for client in granted if client.is_active]
            apps.get_model("buckets", "DefaultOwner").objects.get_or_create(
                {"client": (active or granted or clients)[0], "needs_grant": bool(granted)},
                digest=_digest(watch.bucket, watch.folder),
            )


def _digest(bucket: str, folder: str) -> str:
    place = f"{bucket}/{folder}" if folder else bucket
    return hashlib.sha256(place.encode()).hexdigest()


class Migration(migrations.Migration):
    dependencies = [("buckets", "0002_default_owner_and_destination")]

    operations = [migrations.RunPython(remember, migrations.RunPython.noop)]

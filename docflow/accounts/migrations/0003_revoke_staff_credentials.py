"""Revoke any token and keys of the client that owns the uploads of staff."""

from hashlib import sha256
from typing import Any

from django.db import migrations


def revoke(apps: Any, schema_editor: Any) -> None:
    staff = apps.get_model("accounts", "Client").objects.filter(name="dashboard")
    revoked = apps.get_model("accounts", "RevokedCredential").objects
    for token_digest, access_key in staff.values_list("token_digest", "access_key"):
        if token_digest:
            revoked.get_or_create(digest=token_digest)
        if access_key:
            revoked.get_or_create(digest=sha256(access_key.encode()).hexdigest())
    staff.update(token_digest=None, access_key=None, sealed_secret_key="")


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_revoked_credential")]

    operations = [migrations.RunPython(revoke, migrations.RunPython.noop)]

"""No caller can act as the client that owns the uploads of staff."""

from importlib import import_module
from ipaddress import ip_network

import pytest
from django.db.migrations.loader import MigrationLoader

from docflow.accounts import callers, clients
from docflow.accounts.models import Client
from docflow.core.crypto import encrypt
from docflow.core.database import digest
from docflow.core.errors import NotAllowed

TOKEN, ACCESS_KEY = "issued-by-an-older-version", "DFOLDER"


@pytest.fixture
def with_credentials(db):
    clients.staff_client()
    Client.objects.update(
        token_digest=digest(TOKEN), access_key=ACCESS_KEY, encrypted_secret_key=encrypt("secret")
    )


@pytest.mark.parametrize("issue", [clients.rotate_token, clients.rotate_keys])
def test_it_is_issued_no_credentials(db, issue):
    with pytest.raises(NotAllowed, match="only staff may see"):
        issue(clients.staff_client())

    assert Client.objects.values_list("token_digest", "access_key").get() == (None, None)


def test_a_token_that_it_has_anyway_is_refused(with_credentials, client):
    response = client.get("/api/v1/jobs/", headers={"Authorization": f"Bearer {TOKEN}"})

    assert response.status_code == 401


@pytest.mark.parametrize("name", ["dashboard", "Dashboard"])
def test_no_setting_makes_it_a_guest(db, rf, settings, name):
    clients.staff_client()
    settings.NLPIPE_GUEST = name
    assert callers.nlpipe_guest(rf.get("/")) is None

    settings.OPEN_NETWORKS = [(ip_network("127.0.0.1"), name)]
    assert callers.client_by_network(rf.get("/")) is None


def test_the_upgrade_revokes_its_credentials_and_no_others(with_credentials, owner, rf, settings):
    apps = MigrationLoader(None).project_state(("accounts", "0002_revoked_credential")).apps
    import_module("docflow.accounts.migrations.0003_revoke_staff_credentials").revoke(apps, None)

    kept = Client.objects.order_by("name").values_list("token_digest", "access_key")
    assert list(kept) == [(None, None), (owner.token_digest, owner.access_key)]
    assert clients.staff_client().encrypted_secret_key == ""
    settings.NLPIPE_GUEST = owner.name
    assert callers.nlpipe_guest(rf.get("/", headers={"Authorization": f"Token {TOKEN}"})) is None

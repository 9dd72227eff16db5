import pytest
from django.core.exceptions import ValidationError

from docflow.accounts import clients
from docflow.accounts.callers import client_by_token, nlpipe_guest
from docflow.accounts.clients import Credentials, add_client
from docflow.accounts.models import Client
from docflow.core.crypto import decrypt

pytestmark = pytest.mark.django_db


@pytest.fixture
def caller(rf):
    return lambda token: client_by_token(rf.get("/", headers={"Authorization": f"Bearer {token}"}))


def test_only_the_latest_token_works_and_none_after_revoking(caller):
    first = Credentials()
    client = add_client("billing", first)

    second = clients.rotate_token(client)
    assert (caller(first.token), caller(second)) == (None, client)

    clients.revoke_token(client)
    assert (caller(second), caller("")) == (None, None)


def test_rotated_keys_and_secrets_replace_the_stored_ones():
    client = add_client("billing", Credentials())

    told = *clients.rotate_keys(client), clients.rotate_webhook_secret(client)

    kept = Client.objects.get()
    assert told == (
        kept.access_key,
        decrypt(kept.encrypted_secret_key),
        decrypt(kept.encrypted_webhook_secret),
    )


def test_any_number_of_clients_can_be_without_credentials():
    for name in ("one", "two"):
        client = add_client(name, Credentials())
        clients.revoke_keys(client)
        clients.revoke_token(client)

    kept = Client.objects.values_list("token_digest", "access_key", "encrypted_secret_key")
    assert list(kept) == [(None, None, "")] * 2


def test_a_callback_username_that_basic_authentication_cannot_carry_is_refused(owner):
    with pytest.raises(ValidationError, match="colon"):
        clients.set_callback_credentials(owner, "a:b", "secret")


def test_clients_share_a_namespace_only_when_both_were_given_it():
    alone = add_client("lab", Credentials())
    one, two = (add_client(name, Credentials(), shared_namespace="lab") for name in "ab")

    assert alone.namespace != one.namespace == two.namespace


def test_no_protocol_queues_a_job_above_the_clients_highest_priority(owner, submit):
    owner.highest_priority = 3

    assert [submit(priority=priority).priority for priority in (2, 9)] == [2, 3]


def test_no_program_can_take_the_name_that_owns_the_uploads_of_staff(db):
    with pytest.raises(ValidationError, match="kept for the uploads of staff"):
        add_client("Dashboard", Credentials())


def test_names_must_differ_by_more_than_case():
    add_client("billing", Credentials())

    with pytest.raises(ValidationError, match="Another client has it: billing"):
        add_client("Billing", Credentials())


@pytest.mark.parametrize(
    ("withdraw", "header"),
    [
        (clients.rotate_token, "Bearer {0.token}"),
        (clients.revoke_token, "Token {0.token}"),
        (clients.rotate_keys, "AWS4-HMAC-SHA256 Credential={0.access_key}/20260101/"),
        (clients.revoke_keys, "AWS4-HMAC-SHA256 Credential={0.access_key}/20260101/"),
    ],
)
def test_the_holder_of_withdrawn_credentials_is_no_guest(owner, rf, settings, withdraw, header):
    settings.NLPIPE_GUEST = owner.name
    adopted = Credentials(token="a-token-from-another-service", access_key="ADOPTED")
    request = rf.get("/", headers={"Authorization": header.format(adopted)})
    assert nlpipe_guest(request) == owner, "they count as none until a client has them"

    withdraw(add_client("billing", adopted))

    assert nlpipe_guest(request) is None

import pytest
from cryptography.fernet import InvalidToken
from django.db import connection

from docflow.accounts.clients import revoke_token, staff_client
from docflow.accounts.models import Activity, Client
from docflow.core.crypto import cipher, decrypt
from docflow.dashboard import clients
from docflow.dashboard.models import FormSubmission
from docflow.watch.models import Watch
from tests.docflow.dashboard.pages import opened

FORM = {"name": "shop", "highest_priority": 5, "callback_username": "hook"}


@pytest.fixture
def inbox(settings, tmp_path):
    settings.BUCKETS = [f"inbox={tmp_path}"]


@pytest.fixture
def issued(administrator, inbox):
    form = FORM | {"callback_password": "open sesame", "buckets": "inbox"}
    return administrator.post("/admin/accounts/client/add/", form).context["secrets"]


def works(client, token):
    return (
        client.get("/api/v1/jobs/", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    )


def test_a_new_client_is_shown_its_credentials_once(administrator, issued, client):
    shop = Client.objects.get()

    assert works(client, issued["Token"])
    assert (shop.highest_priority, shop.buckets) == (5, ["inbox"])
    later = administrator.get(f"/admin/accounts/client/{shop.pk}/change/").text
    later += administrator.get("/admin/activity/").text
    assert not any(secret in later for secret in (issued["Token"], issued["Secret key"], "sesame"))


def test_a_token_is_rotated_and_revoked(administrator, issued, client):
    credentials = f"/admin/accounts/client/{Client.objects.get().pk}/credentials"
    administrator.get(f"{credentials}/revoke-token/")
    assert works(client, issued["Token"]), "it only asks"

    token = administrator.post(f"{credentials}/new-token/").context["secrets"]["Token"]
    assert works(client, token)
    assert not works(client, issued["Token"])

    administrator.post(f"{credentials}/revoke-token/")
    assert not works(client, token)
    actions = list(Activity.objects.order_by("id").values_list("action", flat=True))
    assert actions == ["Added a client", "Issued a new token", "Revoked the token"]


def test_keys_are_rotated_and_revoked(administrator, issued):
    credentials = f"/admin/accounts/client/{Client.objects.get().pk}/credentials"

    keys = administrator.post(f"{credentials}/new-keys/").context["secrets"]
    assert (
        decrypt(Client.objects.get().encrypted_secret_key)
        == keys["Secret key"]
        != issued["Secret key"]
    )

    administrator.post(f"{credentials}/revoke-keys/")
    assert Client.objects.get().access_key is None


def test_a_callback_password_lasts_until_its_user_name_is_cleared(administrator, issued):
    address = f"/admin/accounts/client/{Client.objects.get().pk}/change/"

    administrator.post(address, FORM | {"highest_priority": 9})
    shop = Client.objects.get()
    assert (shop.highest_priority, decrypt(shop.encrypted_callback_password)) == (9, "open sesame")

    administrator.post(address, FORM | {"callback_username": ""})
    assert Client.objects.get().encrypted_callback_password == ""


def test_staff_set_up_a_watched_folder(administrator, inbox):
    form = {"bucket": "inbox", "is_active": "on", "priority": 0, "write": ["pdf", "text"]}

    refused = administrator.post("/admin/buckets/watch/add/", form | {"folder": "../out"})
    administrator.post("/admin/buckets/watch/add/", form | {"folder": "scans"})

    assert list(refused.context["adminform"].form.errors) == ["folder"]
    watch = Watch.objects.get()
    assert (watch.folder, watch.outputs) == ("scans", ("pdf", "text"))


def test_a_folder_that_the_server_sets_up_is_only_shown(administrator, inbox):
    watch = Watch.objects.create(bucket="inbox", setting="inbox", problem="It cannot be listed.")
    address = f"/admin/buckets/watch/{watch.pk}"

    assert "It cannot be listed." in administrator.get("/admin/").text
    assert administrator.get(f"{address}/change/").status_code == 200
    for change in ("change", "delete"):
        assert administrator.post(f"{address}/{change}/", {"post": "yes"}).status_code == 403


def test_retention_is_set_for_each_client(administrator, owner):
    form = {"is_active": "on", "highest_priority": 0, "keep_days": 7, "erases_delivered": "on"}
    administrator.post(f"/admin/accounts/client/{owner.pk}/change/", form)

    assert Client.objects.values_list("keep_days", "erases_delivered").get() == (7, True)
    assert "Once delivered, or after 7 days" in administrator.get("/admin/accounts/client/").text


@pytest.mark.parametrize("change", ["new-token", "new-keys"])
def test_the_client_of_staff_uploads_is_offered_no_credentials(administrator, change):
    address = f"/admin/accounts/client/{staff_client().pk}"

    assert administrator.post(f"{address}/credentials/{change}/").status_code == 403
    assert Client.objects.values_list("token_digest", "access_key").get() == (None, None)
    assert "/credentials/" not in administrator.get(f"{address}/change/").text


def test_staff_uploads_can_be_given_a_retention(administrator):
    address = f"/admin/accounts/client/{staff_client().pk}/change/"

    administrator.post(address, opened(administrator, address) | {"keep_days": 30})

    assert Client.objects.get().keep_days == 30


@pytest.fixture
def send_new_token_form(administrator, owner):
    address = f"/admin/accounts/client/{owner.pk}/credentials/new-token/"
    form = opened(administrator, address)
    return lambda: administrator.post(address, form, follow=True)


def test_the_services_key_cannot_read_a_token_that_is_kept_for_a_repeat(send_new_token_form):
    token = send_new_token_form().context["secrets"]["Token"]

    kept = FormSubmission.objects.get().encrypted_answer
    assert token not in kept
    with pytest.raises(InvalidToken):
        cipher().decrypt(kept)


def test_a_late_repeat_neither_shows_nor_replaces_the_token(
    send_new_token_form, client, monkeypatch
):
    token = send_new_token_form().context["secrets"]["Token"]
    monkeypatch.setattr(clients, "SHOWN_AGAIN_SECONDS", 0)

    page = send_new_token_form().text

    assert "can no longer be shown" in page
    assert token not in page
    assert works(client, token)


def test_a_repeat_says_that_its_token_has_been_revoked(send_new_token_form, owner):
    send_new_token_form()
    revoke_token(owner)

    assert "since been replaced or revoked" in send_new_token_form().text
    assert Client.objects.get().token_digest is None


@pytest.mark.skipif(connection.vendor != "sqlite", reason="MySQL never held such a pair")
def test_older_clients_whose_names_differ_in_case_can_be_edited_and_renamed(administrator, owner):
    namesake = Client.objects.create(name="Owner")
    address = f"/admin/accounts/client/{namesake.pk}/change/"
    kept = Client.objects.order_by("id").values_list("name", "keep_days")

    administrator.post(address, opened(administrator, address) | {"keep_days": 3})
    assert list(kept.all()) == [("owner", None), ("Owner", 3)]

    administrator.post(address, opened(administrator, address) | {"name": "shop"})
    assert list(kept.all()) == [("owner", None), ("shop", 3)]
    assert "name" not in opened(administrator, address)

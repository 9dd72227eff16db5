"""On an open network, a caller whose credentials were withdrawn never becomes another client."""

from io import BytesIO
from ipaddress import ip_network

import pytest

from docflow.accounts.clients import Credentials, add_client, rotate_keys, rotate_token
from docflow.accounts.models import Client

ROUTES = {
    "nlpipe": ("GET", "/checktoken", "Login Failed"),
    "ocr-service": ("POST", "/ocr-service/ocr/request", "Send a token"),
    "enhancer": ("GET", "/demo/submittextanalysisjob", "Send a token"),
    "textract": ("POST", "/textract", "MissingAuthenticationTokenException"),
}


@pytest.fixture(autouse=True)
def open_network(owner, settings):
    settings.OPEN_NETWORKS = [(ip_network("127.0.0.1"), owner.name)]


@pytest.fixture(params=["turned off", "replaced"])
def withdrawn(request, owner):
    billing = add_client("billing", credentials := Credentials())
    if request.param == "replaced":
        rotate_token(billing)
        rotate_keys(billing)
    else:
        Client.objects.filter(pk=billing.pk).update(is_active=False)
    return credentials


def answer(client, method, path, authorization):
    headers = {"Authorization": authorization, "Host": "localhost"}
    return client.generic(method, path, headers=headers, **{"wsgi.input": BytesIO()}).text


@pytest.mark.parametrize("protocol", ROUTES)
def test_a_withdrawn_token_is_refused_and_a_made_up_one_is_not(client, withdrawn, protocol):
    method, path, error_text = ROUTES[protocol]

    assert error_text not in answer(client, method, path, "Bearer made-up")
    assert error_text in answer(client, method, path, f"Bearer {withdrawn.token}")


def test_a_withdrawn_access_key_is_refused_and_a_made_up_one_is_not(client, withdrawn):
    def signed_with(key):
        credential = f"Credential={key}/20260101/eu-west-1/textract/aws4_request"
        header = f"AWS4-HMAC-SHA256 {credential}, SignedHeaders=host, Signature={'0' * 64}"
        return answer(client, "POST", "/textract", header)

    assert "UnknownOperationException" in signed_with("made-up")
    assert "UnrecognizedClientException" in signed_with(withdrawn.access_key)


def test_a_network_whose_client_is_off_does_not_become_nlpipes_guest(client, owner, settings):
    settings.NLPIPE_GUEST = add_client("guest", Credentials()).name
    Client.objects.filter(pk=owner.pk).update(is_active=False)

    assert "Login Failed" in answer(client, "GET", "/checktoken", "")

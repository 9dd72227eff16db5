from datetime import UTC, datetime, timedelta
from ipaddress import ip_network
from unittest import mock

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from docflow.accounts import clients
from docflow.compat.textract.errors import ErrorType, TextractError
from docflow.compat.textract.signature import identify
from docflow.core.crypto import decrypt

BODY = b'{"JobId": "a"}'
TARGET = {"X-Amz-Target": "Textract.GetDocumentAnalysis"}


def authenticate(request, body):
    client, verify = identify(request)
    verify(body)
    return client


@pytest.fixture
def signed(owner, rf):
    """A request as botocore signs it. `changed` headers are replaced on its way."""

    def signed(path="/", headers=TARGET, changed=None, minutes=0, service="textract", **keys):
        pair = {"access_key": owner.access_key, "secret_key": decrypt(owner.encrypted_secret_key)}
        request = AWSRequest("POST", f"http://localhost:8085{path}", headers, BODY)
        now = datetime.now(UTC) + timedelta(minutes=minutes)
        with mock.patch("botocore.auth.get_current_datetime", return_value=now):
            SigV4Auth(Credentials(**pair | keys), service, "ap-south-2").add_auth(request)
        sent = {"Host": "localhost:8085", **request.headers, **(changed or {})}
        return rf.post(path, BODY, "application/x-amz-json-1.1", headers=sent)

    return signed


def kind_of_refusal(request, body=BODY):
    with pytest.raises(TextractError) as caught:
        authenticate(request, body)
    return caught.value.code


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"path": "/behind%20a/proxy?b=2&a=x%20y&a=1&empty="},
        {"token": "temporary"},
        {"headers": TARGET | {"X-Note": "  two   words "}},
        {"minutes": 14},
        {"minutes": -14},
    ],
)
def test_what_botocore_signs_is_accepted(signed, owner, how):
    assert authenticate(signed(**how), BODY) == owner


@pytest.mark.parametrize(
    "how",
    [
        {"secret_key": "wrong"},
        {"minutes": 16},
        {"minutes": -16},
        {"service": "s3"},
        {"changed": {"Host": "localhost:8086"}},
        {"changed": {"X-Amz-Target": "Textract.GetDocumentTextDetection"}},
        {"changed": {"X-Amz-Date": "yesterday"}},
        {"changed": {"Authorization": "AWS4-HMAC-SHA256 Credential=é"}},
        {"headers": {}, "changed": TARGET},
    ],
)
def test_a_wrong_stale_or_altered_signature_is_refused(signed, how):
    assert kind_of_refusal(signed(**how)) == ErrorType.INVALID_SIGNATURE


def test_the_signature_covers_the_body(signed):
    assert kind_of_refusal(signed(), b'{"JobId": "b"}') == ErrorType.INVALID_SIGNATURE


def test_revoked_keys_and_disabled_clients_are_unknown(signed, owner):
    before = signed()
    clients.rotate_keys(owner)
    assert kind_of_refusal(before) == ErrorType.UNKNOWN_KEY

    owner.is_active = False
    owner.save()
    assert kind_of_refusal(signed()) == ErrorType.UNKNOWN_KEY


def test_an_open_network_admits_made_up_keys_but_no_forgery_of_real_ones(signed, owner, settings):
    assert kind_of_refusal(signed(access_key="made-up")) == ErrorType.UNKNOWN_KEY

    settings.OPEN_NETWORKS = [(ip_network("127.0.0.1"), owner.name)]

    assert authenticate(signed(access_key="made-up"), BODY) == owner
    assert kind_of_refusal(signed(secret_key="wrong")) == ErrorType.INVALID_SIGNATURE

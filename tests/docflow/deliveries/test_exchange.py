"""Callbacks over HTTPS, to a receiver with a certificate of the test's own making."""

import ssl
import subprocess

import pytest

from docflow.deliveries.exchange import Request, exchange
from tests import needs
from tests.service import Receiver


@pytest.fixture
def certified(tmp_path, monkeypatch):
    def receiver(name="IP:127.0.0.1", is_trusted=True):
        certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
        make = [needs.program("openssl"), "req", "-x509", "-nodes", "-newkey", "ed25519"]
        make += ["-subj", "/CN=receiver", "-addext", f"subjectAltName={name}"]
        subprocess.run([*make, "-out", certificate, "-keyout", key], check=True)
        if is_trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        return Receiver(tls=context)

    return receiver


def post(receiver):
    return exchange(Request("POST", receiver.url, {}, [b"result"], 6))


def test_a_receiver_with_a_trusted_certificate_gets_the_message(certified):
    with certified() as receiver:
        assert post(receiver).status == 200
        assert receiver.wait().body == b"result"


@pytest.mark.parametrize("fault", [{"is_trusted": False}, {"name": "DNS:other.invalid"}])
def test_nothing_is_sent_past_a_certificate_that_does_not_fit(certified, fault):
    with certified(**fault) as receiver:
        answer = post(receiver)

    assert answer.status is None
    assert "certificate" in answer.text
    assert not receiver.calls


def test_a_receiver_that_hangs_behind_tls_is_cut_off(certified, settings):
    settings.CALLBACK_TIMEOUT = 0.3
    with certified() as receiver:
        receiver.awake.clear()
        assert post(receiver) == (None, "The receiver did not answer in time.")

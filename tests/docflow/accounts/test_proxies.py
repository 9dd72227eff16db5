from ipaddress import ip_network

import pytest
from django.core.exceptions import ImproperlyConfigured

from docflow.accounts.proxies import apply_forwarded_headers, is_relayed
from docflow.core import environment


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "address", "relayed"),
    [
        ("10.0.0.1", "192.0.2.7", "192.0.2.7", False),
        ("::ffff:10.0.0.1", "192.0.2.7:5100", "192.0.2.7", False),
        ("10.0.0.1", "[2001:db8::7]:5100, 10.0.0.2", "2001:db8::7", False),
        ("10.0.0.1", "198.51.100.1, 192.0.2.7", "192.0.2.7", True),
        ("10.0.0.1", "192.0.2.7, unknown", "10.0.0.1", True),
        ("10.0.0.1", "[", "10.0.0.1", True),
        ("10.0.0.1", "", "10.0.0.1", True),
        ("192.0.2.7", "198.51.100.1", "192.0.2.7", True),
    ],
)
def test_the_caller_is_the_nearest_address_that_is_no_named_proxy(
    settings, rf, peer, forwarded_for, address, relayed
):
    settings.PROXIES = [ip_network("10.0.0.0/24")]
    environ = rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded_for).META

    apply_forwarded_headers(environ)

    assert (environ["REMOTE_ADDR"], is_relayed(environ)) == (address, relayed)


@pytest.mark.parametrize("value", ["", "nginx", "0.0.0.0/0"])
def test_a_proxy_must_be_named_by_its_own_address(monkeypatch, value):
    monkeypatch.setenv("DOCFLOW_PROXIES", value)

    with pytest.raises(ImproperlyConfigured, match="DOCFLOW_PROXIES"):
        environment.proxies(is_needed=True)


@pytest.mark.parametrize("value", ["a.test", "http://a.test", "https://a.test/b", "https://a:b"])
def test_the_public_address_must_be_a_bare_https_one(monkeypatch, value):
    monkeypatch.setenv("DOCFLOW_PUBLIC_URL", value)

    with pytest.raises(ImproperlyConfigured, match="DOCFLOW_PUBLIC_URL"):
        environment.public_url()


def test_the_public_address_is_written_as_a_browser_would(monkeypatch):
    monkeypatch.setenv("DOCFLOW_PUBLIC_URL", "https://Docs.Example.org:443/")

    assert environment.public_url() == "https://docs.example.org"

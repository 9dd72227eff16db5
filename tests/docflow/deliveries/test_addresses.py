"""The address guard, with a fake resolver: nothing here opens a connection."""

import socket

import pytest

from docflow.deliveries.addresses import allowed_addresses, check_callback, parse_target
from ocr import DocumentError

PUBLIC = "93.184.216.34"


@pytest.fixture
def resolve(monkeypatch, settings):
    def resolve(*addresses, allow=()):
        settings.CALLBACK_ALLOW = list(allow)
        found = [(0, 0, 0, "", (address, 80)) for address in addresses]
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
        return allowed_addresses(parse_target("http://Receiver.test/done"))

    return resolve


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "::ffff:10.0.0.1"],
)
def test_a_private_address_is_refused_with_the_name_of_the_setting(resolve, address):
    with pytest.raises(DocumentError, match="DOCFLOW_CALLBACK_ALLOW"):
        resolve(address, allow=["192.168.0.0/16", "other.test", "receiver.test:8080"])


@pytest.mark.parametrize("entry", ["receiver.test", "receiver.test:80", "10.1.2.3", "10.0.0.0/8"])
def test_the_operator_allows_a_host_or_a_network(resolve, entry):
    assert resolve("10.1.2.3", allow=[entry]) == ["10.1.2.3"]


@pytest.mark.parametrize("address", ["169.254.7.7", "fe80::7", "::ffff:169.254.7.7"])
def test_a_link_local_address_is_refused_whatever_is_allowed(resolve, address):
    with pytest.raises(DocumentError, match="link-local"):
        resolve(address, allow=["0.0.0.0/0", "::/0", "receiver.test"])


def test_only_the_public_addresses_of_a_mixed_name_are_used(resolve):
    assert resolve("10.1.2.3", PUBLIC) == [PUBLIC]


@pytest.mark.parametrize(
    "url",
    ["", "receiver.test/a", "file:///a", "http://", "http://a:b", "http://u:p@a", "http://a..b"],
)
def test_a_malformed_address_is_refused(url):
    with pytest.raises(DocumentError, match="callback address"):
        parse_target(url)


def test_a_name_that_does_not_resolve_yet_is_accepted(monkeypatch):
    asked = []

    def no_such_name(host, *_, **__):
        asked.append(host)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    check_callback("https://bücher.test/")
    assert asked == ["xn--bcher-kva.test"]

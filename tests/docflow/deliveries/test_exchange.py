"""Callbacks over HTTPS and through a proxy. Every server and certificate is the test's own."""

import socket
import ssl
import subprocess
import threading
from urllib.parse import urlsplit

import pytest

from docflow.deliveries.exchange import Answer, OutgoingRequest, exchange
from tests import needs
from tests.proxy import Proxy
from tests.service import Receiver

PUBLIC = "93.184.216.34"  # only ever named to the test's proxy
LATE = Answer(None, "The receiver did not answer in time.")


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """A fake resolver, with the addresses of each name. Connections can reach only loopback."""
    names = {}
    connect = socket.socket.connect

    def resolve(host, port, *_, **__):
        if host not in names and not host.startswith("127."):
            raise socket.gaierror("no such name")
        found = names.get(host, [host])
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (one, port)) for one in found]

    def connect_to_loopback(sock, address):
        assert address[0].startswith("127.")
        connect(sock, address)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", connect_to_loopback)
    return names


@pytest.fixture
def proxy(monkeypatch, receiver):
    with Proxy() as proxy:
        proxy.receiver = receiver
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        yield proxy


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
    return post_to(receiver.url)


def post_to(url, **options):
    return exchange(OutgoingRequest("POST", url, {}, [b"result"], 6, **options))


def by_name(receiver):
    return receiver.url.replace("127.0.0.1", "receiver.test")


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
        assert post(receiver) == LATE


def test_each_address_of_a_name_is_tried_and_the_name_is_verified(certified, names, settings):
    settings.CALLBACK_ALLOW = ["127.0.0.0/8"]
    names["receiver.test"] = ["127.0.0.2", "127.0.0.1"]
    with certified("DNS:receiver.test") as receiver, socket.socket() as deaf:
        deaf.bind(("127.0.0.2", urlsplit(receiver.url).port))
        assert post_to(by_name(receiver) + "?signed=%7E%2F").status == 200

    (call,) = receiver.calls
    assert call.headers["Host"] == urlsplit(by_name(receiver)).netloc
    assert (call.path, call.body) == ("/callback?signed=%7E%2F", b"result")


def test_the_proxy_is_asked_for_the_address_that_was_checked(proxy, receiver, names, monkeypatch):
    names["receiver.test"] = ["10.1.2.3", PUBLIC]
    monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("//", "//user:secret@"))

    assert post_to("http://receiver.test/done?a=1").status == 200

    assert proxy.targets == [f"CONNECT {PUBLIC}:80"]
    assert "Proxy-Authorization: Basic dXNlcjpzZWNyZXQ=" in proxy.heads[0]
    (call,) = receiver.calls
    assert (call.headers["Host"], call.path, call.body) == ("receiver.test", "/done?a=1", b"result")
    assert "Proxy-Authorization" not in call.headers


def test_plain_http_to_an_address_is_forwarded_without_a_tunnel(proxy):
    assert post_to(proxy.receiver.url).status == 200
    assert proxy.targets == [f"POST {proxy.receiver.url}"]


@pytest.mark.parametrize(("name", "status"), [("DNS:receiver.test", 200), (f"IP:{PUBLIC}", None)])
def test_a_tunnel_goes_to_the_checked_address_and_verifies_the_name(
    proxy, certified, names, name, status
):
    names["receiver.test"] = [PUBLIC]
    with certified(name) as proxy.receiver:
        assert post_to("https://receiver.test/done").status == status

    assert proxy.targets == [f"CONNECT {PUBLIC}:443"]
    assert [call.body for call in proxy.receiver.calls] == ([b"result"] if status else [])


@pytest.mark.parametrize(
    ("addresses", "allowed", "reason"),
    [
        (["10.1.2.3"], [], "is private"),
        (["169.254.7.7"], ["receiver.test"], "link-local"),
        (None, [], "no such name"),
    ],
)
def test_the_proxy_never_hears_of_a_host_that_the_guard_does_not_pass(
    proxy, names, settings, addresses, allowed, reason
):
    settings.CALLBACK_ALLOW = allowed
    names.update({"receiver.test": addresses} if addresses else {})

    assert reason in post_to("http://receiver.test/done").text
    assert proxy.heads == []


def test_a_name_that_the_operator_chose_is_left_to_the_proxy_to_look_up(proxy, settings):
    settings.CALLBACK_ALLOW = ["listed.test"]

    assert post_to("http://listed.test/done").status == 200
    assert post_to("http://topic.test/done", may_be_private=True).status == 200
    assert proxy.targets == ["POST http://listed.test/done", "POST http://topic.test/done"]


def test_no_proxy_is_matched_against_the_name(proxy, receiver, names, monkeypatch):
    names["receiver.test"] = ["127.0.0.1"]
    monkeypatch.setenv("NO_PROXY", ".test")

    assert (post_to(by_name(receiver)).status, proxy.heads) == (200, [])


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_answers_byte_by_byte_is_cut_off(proxy, names, settings, scheme):
    settings.CALLBACK_TIMEOUT, proxy.drips = 0.3, True
    names["receiver.test"] = [PUBLIC]

    assert post_to(f"{scheme}://receiver.test/done") == LATE


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_refused_tunnel_is_explained_without_the_secret_path(proxy, names, scheme):
    names["receiver.test"], proxy.refusal = [PUBLIC], 403

    answer = post_to(f"{scheme}://receiver.test/secret")

    assert answer.status is None
    assert "403" in answer.text
    assert "DOCFLOW_CALLBACK_ALLOW" in answer.text
    assert "secret" not in answer.text


@pytest.mark.parametrize("url", ["socks5://user:secret@127.0.0.1", "http://user:secret@:port"])
def test_an_unusable_proxy_is_not_bypassed_and_its_password_is_not_shown(
    receiver, monkeypatch, url
):
    monkeypatch.setenv("HTTP_PROXY", url)

    answer = post(receiver)

    assert (answer.status, receiver.calls) == (None, [])
    assert "proxy" in answer.text
    assert "secret" not in answer.text


def test_the_servers_netrc_is_not_sent_to_a_receiver(receiver, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login operator password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))

    assert post(receiver).status == 200
    assert "Authorization" not in receiver.wait().headers


def test_a_200_from_a_receiver_that_hung_up_on_the_file_does_not_count():
    def answer_early():
        with server.accept()[0] as connection:
            connection.recv(1)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer_early, daemon=True).start()
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        answer = exchange(OutgoingRequest("POST", url, {}, [bytes(2**20)] * 64, 2**26))

    assert answer.status is None

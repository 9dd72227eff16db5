"""One HTTP request to a receiver: to a checked address, in bounded time, with no redirect."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from typing import NamedTuple

import requests
from django.conf import settings
from requests.exceptions import SSLError
from requests.utils import get_environ_proxies, prepend_scheme_if_needed, select_proxy
from urllib3.exceptions import HTTPError
from urllib3.util import Retry, parse_url

from docflow.deliveries.addresses import (
    PORTS,
    Target,
    allowed_addresses,
    is_listed_by_name,
    parse_target,
)
from docflow.deliveries.transport import Adapter, ConnectionDeadline, TunnelAdapter
from ocr.errors import DocumentError

ANSWER_BYTES = 1000  # how much of the response body is kept for staff to read
MIN_BYTES_PER_SECOND = 100_000  # this extends the timeout for a large file
MAX_RETRY_AFTER_SECONDS = 3600
BY_NAME_ADVICE = "To give the proxy the host's name, add the name to DOCFLOW_CALLBACK_ALLOW."


class OutgoingRequest(NamedTuple):
    method: str
    url: str
    headers: dict[str, str]
    body: Iterable[bytes]
    length: int
    may_be_private: bool = False


class Answer(NamedTuple):
    status: int | None  # None when nothing answered
    text: str
    retry_after: float = 0  # the seconds that the receiver asked us to wait


class _Body:
    """A request body that can be sent only once, and records how far its sending got."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = chunks
        self.is_started = self.is_sent = False

    def __iter__(self) -> Iterator[bytes]:
        self.is_started = True
        yield from self._chunks
        self.is_sent = True


def exchange(request: OutgoingRequest) -> Answer:
    seconds = settings.CALLBACK_TIMEOUT + request.length // MIN_BYTES_PER_SECOND
    with ConnectionDeadline(seconds) as deadline:
        try:
            return _send_to_any_address(request, deadline)
        except (OSError, HTTPError, DocumentError) as error:
            if deadline.has_passed:
                return Answer(None, "The receiver did not answer in time.")
            return Answer(None, _explanation(error)[:ANSWER_BYTES])


def _send_to_any_address(request: OutgoingRequest, deadline: ConnectionDeadline) -> Answer:
    target = parse_target(request.url)
    proxy = _proxy_for(target)
    *others, last = _hosts(target, request.may_be_private, is_proxied=bool(proxy))
    body = _Body(request.body)
    for host in others:
        try:
            return _send(request, body, host, proxy, deadline)
        except (requests.ConnectionError, DocumentError):
            if body.is_started or deadline.has_passed:
                raise
    return _send(request, body, last, proxy, deadline)


def _proxy_for(target: Target) -> str | None:
    """The proxy that HTTP_PROXY, HTTPS_PROXY or ALL_PROXY names, unless NO_PROXY has the host."""
    url = f"{target.scheme}://{target.authority}"
    if not (proxy := select_proxy(url, get_environ_proxies(url))):
        return None
    with suppress(ValueError):  # whose message could show the proxy's password
        parts = parse_url(proxy := prepend_scheme_if_needed(proxy, "http"))
        if parts.scheme in PORTS and parts.host:
            return proxy
    raise DocumentError(
        "invalid_proxy", "The proxy in the server's environment is not an http:// or https:// URL."
    )


def _hosts(target: Target, may_be_private: bool, is_proxied: bool) -> list[str]:
    """The checked addresses to request, since a proxy's own look-up could give a private one.

    A name that the operator chose is trusted, and is passed to the proxy unresolved. A proxy may
    allow hosts only by name, and may be the only machine that can resolve them.
    """
    if is_proxied and (may_be_private or is_listed_by_name(target)):
        with suppress(socket.gaierror):
            allowed_addresses(target, may_be_private)  # raises for a link-local address
        return [target.host]
    return allowed_addresses(target, may_be_private)


def _send(
    request: OutgoingRequest,
    body: _Body,
    host: str,
    proxy: str | None,
    deadline: ConnectionDeadline,
) -> Answer:
    """Uses no Session, which would read .netrc, and would load a redirect's whole body."""
    target = parse_target(request.url)
    headers = {"Host": target.authority, "User-Agent": "docflow", **request.headers}
    url = f"{target.scheme}://{target._replace(host=host).authority}{target.path}"
    prepared = requests.Request(request.method, url, headers, data=body).prepare()
    prepared.url = url  # with its escapes unchanged, since they may be signed
    del prepared.headers["Transfer-Encoding"]
    prepared.headers["Content-Length"] = str(request.length)
    adapter, proxies = Adapter(target.host, deadline), {"all": proxy} if proxy else {}
    if proxy and target.scheme == "http" and host != target.host:
        adapter, proxies = TunnelAdapter(target.host, deadline, proxy), {}
    with closing(adapter):
        try:
            response = adapter.send(prepared, stream=True, proxies=proxies)
        except requests.ConnectionError as error:
            if not proxy or body.is_started or isinstance(error, SSLError):
                raise
            advice = "" if host == target.host else f" {BY_NAME_ADVICE}"
            message = f"{host} was not reached through the proxy: {_explanation(error)}.{advice}"
            raise DocumentError("proxy_failed", message) from error
        with response:
            return _answer(response, body)


def _answer(response: requests.Response, body: _Body) -> Answer:
    status = response.status_code
    if status < 300 and not body.is_sent:
        return Answer(None, f"The receiver answered {status} without reading the whole message.")
    text, retry_after = "", 0.0
    with suppress(OSError, HTTPError):  # the status alone decides whether it was accepted
        text = response.raw.read(ANSWER_BYTES).decode(errors="replace")
    with suppress(HTTPError, ValueError):  # neither a number of seconds nor a date
        retry_after = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    return Answer(status, text, min(retry_after, MAX_RETRY_AFTER_SECONDS))


def _explanation(error: BaseException) -> str:
    """Describe the root cause. The errors that requests wraps it in reveal the URL's path."""
    while not isinstance(error, DocumentError) and (cause := error.__cause__ or error.__context__):
        error = cause
    return str(error) or type(error).__name__

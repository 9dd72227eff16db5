"""One HTTP request to a receiver: to a checked address, in bounded time, with no redirect."""

import socket
import ssl
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from threading import Timer
from typing import NamedTuple

from django.conf import settings

from docflow.deliveries.addresses import PORTS, Target, allowed_addresses, parse_target
from ocr.errors import DocumentError

CONNECT_SECONDS = 10
ANSWER_BYTES = 1000  # of the body, for staff to read
SLOWEST_BYTES_A_SECOND = 100_000  # a large file gets longer


class Request(NamedTuple):
    method: str
    url: str
    headers: dict[str, str]
    body: Iterable[bytes]
    length: int
    may_be_private: bool = False


class Answer(NamedTuple):
    status: int | None  # None when nothing answered
    text: str


def exchange(request: Request) -> Answer:
    seconds = settings.CALLBACK_TIMEOUT + request.length // SLOWEST_BYTES_A_SECOND
    try:
        target = parse_target(request.url)
        addresses = allowed_addresses(target, request.may_be_private)
        with closing(_connect(addresses, target.port)) as plain, _time_limit(plain, seconds):
            return _request(plain, target, request)
    except TimeoutError:
        return Answer(None, "The receiver did not answer in time.")
    except (OSError, HTTPException, DocumentError) as error:
        return Answer(None, (str(error) or type(error).__name__)[:ANSWER_BYTES])


def _connect(addresses: list[str], port: int) -> socket.socket:
    *others, last = addresses
    for address in others:
        with suppress(OSError):
            return socket.create_connection((address, port), CONNECT_SECONDS)
    return socket.create_connection((last, port), CONNECT_SECONDS)


@contextmanager
def _time_limit(plain: socket.socket, seconds: float) -> Iterator[None]:
    """Bound the whole conversation: a socket's own timeout starts again with every byte."""

    def cut() -> None:
        timer.finished.set()
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    plain.settimeout(None)
    with plain.dup() as handle:  # TLS takes the original over
        timer = Timer(seconds, cut)
        timer.start()
        try:
            yield
        except (OSError, HTTPException) as error:
            if timer.finished.is_set():
                raise TimeoutError from error
            raise
        finally:
            timer.cancel()


def _request(stream: socket.socket, target: Target, request: Request) -> Answer:
    if target.scheme == "https":
        stream = ssl.create_default_context().wrap_socket(stream, server_hostname=target.host)
    with closing(HTTPConnection(target.host, target.port)) as connection:
        connection.sock = stream
        connection.default_port = PORTS[target.scheme]
        headers = {"User-Agent": "docflow", "Content-Length": str(request.length)}
        connection.request(request.method, target.path, request.body, headers | request.headers)
        with connection.getresponse() as response:
            return Answer(response.status, _start_of_body(response))


def _start_of_body(response: HTTPResponse) -> str:
    try:
        return response.read(ANSWER_BYTES).decode(errors="replace")
    except (OSError, HTTPException):  # the status has already said whether it was taken
        return ""

"""Authenticate a request by AWS Signature Version 4."""

import hmac
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote

from django.http import HttpRequest

from docflow.accounts.callers import client_by_access_key, client_by_network
from docflow.accounts.models import Client
from docflow.compat.textract.errors import ErrorType, TextractError
from docflow.core.crypto import decrypt
from docflow.web.views import known_client

ALGORITHM = "AWS4-HMAC-SHA256"
AUTHORIZATION = re.compile(
    ALGORITHM + r" +Credential=([!-~]+)/(\d{8}/[\w-]+/textract/aws4_request), *"
    r"SignedHeaders=([\w;-]+), *Signature=([0-9a-f]{64})",
    re.ASCII,
)
TIME_FORMAT = "%Y%m%dT%H%M%SZ"
CLOCK_SKEW = timedelta(minutes=15)
# Unsigned, these would let a captured request be sent to another server or operation. A call
# in CBOR has no target: its operation is in the path, which is always signed.
MUST_BE_SIGNED = {"host", "x-amz-target"}


class Authorization(NamedTuple):
    access_key: str
    scope: str  # day/region/service/aws4_request
    signed_headers: str
    signature: str


class Caller(NamedTuple):
    client: Client
    verify: Callable[[bytes], None] = lambda body: None  # raises unless the client signed this


def identify(request: HttpRequest) -> Caller:
    """Uses the headers alone, so that an unknown caller's body is never held in memory."""
    header = request.headers.get("Authorization", "")
    if header.startswith(ALGORITHM):
        return _signer(request, _parse(header))
    if client := known_client(request):
        return Caller(client)
    raise TextractError(
        ErrorType.NO_SIGNATURE,
        "Sign the request with the access key and secret key from `docflow client add`.",
    )


def _parse(header: str) -> Authorization:
    if not (match := AUTHORIZATION.fullmatch(header)):
        raise _invalid("The Authorization header is not a signature for the service textract.")
    return Authorization(*match.groups())


def _signer(request: HttpRequest, authorization: Authorization) -> Caller:
    if client := client_by_access_key(authorization.access_key):
        return Caller(
            client, partial(_verify, request, authorization, decrypt(client.encrypted_secret_key))
        )
    # An SDK always signs, so on an open network any made-up key stands for no credentials.
    if client := client_by_network(request):
        return Caller(client)
    raise TextractError(
        ErrorType.UNKNOWN_KEY,
        f"No active client has the access key {authorization.access_key}. "
        "`docflow client add` issues a key pair, or adopts the one you have.",
    )


def _verify(
    request: HttpRequest, authorization: Authorization, secret_key: str, body: bytes
) -> None:
    signed_at = request.headers.get("X-Amz-Date", "")
    _check_time(signed_at, authorization.scope)
    required = {name for name in MUST_BE_SIGNED if name == "host" or name in request.headers}
    if unsigned := required.difference(authorization.signed_headers.split(";")):
        raise _invalid(f"The signature must cover {' and '.join(sorted(unsigned))}.")
    request_digest = sha256(
        _canonical_request(request, body, authorization.signed_headers)
    ).hexdigest()
    text = "\n".join([ALGORITHM, signed_at, authorization.scope, request_digest])
    key = f"AWS4{secret_key}".encode()
    for part in (*authorization.scope.split("/"), text):
        key = hmac.digest(key, part.encode(), sha256)
    if not hmac.compare_digest(key.hex(), authorization.signature):
        raise _invalid(
            "The signature does not match. Check the secret key, and that no proxy changes "
            "the Host header or the path."
        )


def _check_time(signed_at: str, scope: str) -> None:
    try:
        moment = datetime.strptime(signed_at, TIME_FORMAT).replace(tzinfo=UTC)
    except ValueError:
        raise _invalid("X-Amz-Date must be a time like 20260101T120000Z.") from None
    if signed_at[:8] != scope[:8]:
        raise _invalid("The credential's date is not that of X-Amz-Date.")
    now = datetime.now(UTC)
    if abs(now - moment) > CLOCK_SKEW:
        raise _invalid(
            f"Signature expired: {signed_at} is more than {CLOCK_SKEW.seconds // 60} minutes "
            f"from the server's time, {now:{TIME_FORMAT}}."
        )


def _canonical_request(request: HttpRequest, body: bytes, signed_headers: str) -> bytes:
    query = sorted(
        (quote(name, safe=""), quote(value, safe=""))
        for name, values in request.GET.lists()
        for value in values
    )
    headers = [
        f"{name}:{' '.join(request.headers.get(name, '').split())}\n"
        for name in signed_headers.split(";")
    ]
    lines = [
        "POST",
        quote(quote(request.path)),  # the path as it was sent, encoded once more
        "&".join(f"{name}={value}" for name, value in query),
        "".join(headers),
        signed_headers,
        sha256(body).hexdigest(),
    ]
    return "\n".join(lines).encode("latin-1")  # which gives back the headers' own bytes


def _invalid(message: str) -> TextractError:
    return TextractError(ErrorType.INVALID_SIGNATURE, message)

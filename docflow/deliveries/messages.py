"""The kinds of message. Each is stored complete, and credentials are added when it is sent."""

import base64
from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import chain
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec
from django.core.files.base import ContentFile
from msgspec import Struct
from standardwebhooks import Webhook

from docflow.accounts.models import Client
from docflow.core.crypto import decrypt
from docflow.core.storage import open_for_delivery
from docflow.deliveries.addresses import parse_target
from docflow.deliveries.exchange import Answer, OutgoingRequest, exchange
from docflow.deliveries.models import Delivery

BODILESS_METHODS = ("GET", "HEAD", "OPTIONS")
INVOICE_EVENT = "invoice_event"


class Message(Struct):
    """To add a kind, subclass this with a `tag`, in a module that an app imports when ready."""

    def send(self, delivery: Delivery) -> Answer:
        """Make one attempt. An exception counts as an attempt that got no answer."""
        raise NotImplementedError

    def is_accepted(self, answer: Answer) -> bool:
        return answer.status in range(200, 300)

    def is_gone(self, answer: Answer) -> bool:
        """Whether the receiver has asked for no further attempts."""
        return False

    def on_accepted(self, delivery: Delivery) -> None:
        """Runs once, in the transaction that marks the delivery as made."""

    def receiver(self, url: str) -> str:
        """Identify the receiver, to limit concurrent sends and to expedite its backlog."""
        target = parse_target(url)
        return f"{target.host}:{target.port}"


class SignedJson(Message, tag="signed_json"):
    """JSON, signed to the Standard Webhooks scheme."""

    body: str
    headers: dict[str, str] = {}
    by_operator: bool = False  # the address is from the settings, so it may be private

    def send(self, delivery: Delivery) -> Answer:
        # Receivers refuse an old signature, so every attempt is signed again.
        identifier, now = f"msg_{delivery.uuid.hex}", datetime.now(UTC)
        signer = Webhook(decrypt(delivery.client.encrypted_webhook_secret))
        headers = _basic_credentials(delivery.client) | {
            "Content-Type": "application/json",
            "webhook-id": identifier,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": signer.sign(identifier, now, self.body),
        }
        body = self.body.encode()
        headers |= self.headers
        return exchange(
            OutgoingRequest("POST", delivery.url, headers, [body], len(body), self.by_operator)
        )

    def is_gone(self, answer: Answer) -> bool:
        return answer.status == HTTPStatus.GONE


class InvoiceEvent(SignedJson, tag=INVOICE_EVENT):
    """A later change outdates it, so a redelivery sends a new one in its place."""


class Attachment(Struct):
    key: str
    name: str
    media_type: str


class Form(Message, tag="form"):
    """Text parts, and perhaps a stored file, as multipart/form-data."""

    method: str
    fields: list[tuple[str, str]]  # not a dict, which MySQL would reorder
    file: Attachment | None = None
    headers: dict[str, str] = {}

    def send(self, delivery: Delivery) -> Answer:
        boundary = delivery.uuid.hex
        head, tail = self._framing(boundary)
        headers = self.headers | _basic_credentials(delivery.client)
        headers["Content-Type"] = f"multipart/form-data; boundary={boundary}"
        # The file is opened first, so that a storage outage cannot cause a truncated request.
        with open_for_delivery(self.file.key) if self.file else ContentFile(b"") as file:
            body, length = chain([head], file.chunks(), [tail]), len(head) + file.size + len(tail)
            return exchange(
                OutgoingRequest(self.method, self._url(delivery.url), headers, body, length)
            )

    def is_accepted(self, answer: Answer) -> bool:
        return answer.status == 200  # receivers of forms mean "not yet" by any other status

    def _url(self, url: str) -> str:
        """Many servers ignore the body of a GET, so its text parts go in the query too."""
        if self.method not in BODILESS_METHODS:
            return url
        parts = urlsplit(url)
        query = "&".join(filter(None, [parts.query, urlencode(self.fields)]))
        return parts._replace(query=query).geturl()

    def _framing(self, boundary: str) -> tuple[bytes, bytes]:
        """What comes before the file's bytes, and what after."""
        opening = f"--{boundary}\r\nContent-Disposition: form-data"
        parts = [
            f'{opening}; name="{name}"\r\nContent-Type: text/plain; charset=UTF-8\r\n\r\n{value}'
            for name, value in self.fields
        ]
        if self.file:
            parts.append(
                f'{opening}; name="file"; filename="{self.file.name}"\r\n'
                f"Content-Type: {self.file.media_type}\r\n\r\n"
            )
        return "\r\n".join(parts).encode(), f"\r\n--{boundary}--\r\n".encode()


def decode(stored: dict[str, Any]) -> Message:
    kinds = {kind.__struct_config__.tag: kind for kind in _descendants(Message)}
    return msgspec.convert(stored, kinds[stored["type"]])


def _descendants(kind: type[Message]) -> Iterator[type[Message]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)


def _basic_credentials(client: Client) -> dict[str, str]:
    pair = f"{client.callback_username}:{decrypt(client.encrypted_callback_password)}"
    if pair == ":":
        return {}
    return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}

"""Take a store's notifications of new objects, so that a watch need not wait for its listing.

A notification is only a hint. The watcher looks at the object itself, so one that is repeated,
late or made up does no harm, and one that is lost costs only time.
"""

import codecs
import logging
from collections.abc import Iterator
from urllib.parse import unquote_plus

import msgspec
from django.http import HttpRequest, JsonResponse
from msgspec import Struct

from docflow.accounts import grants
from docflow.accounts.models import Client
from docflow.buckets.keys import MAX_KEY_BYTES
from docflow.buckets.s3 import S3Bucket
from docflow.core.database import BATCH_ROWS
from docflow.core.errors import RequestError
from docflow.watch.models import Hint, Watch
from docflow.watch.scope import Scope
from docflow.web.views import protocol_view, require_client

logger = logging.getLogger(__name__)


class EventBucket(Struct):
    name: str


class EventObject(Struct):
    key: str


class ObjectChange(Struct):
    bucket: EventBucket
    object: EventObject


class EventRecord(Struct):
    s3: ObjectChange


class S3Event(Struct):
    """S3's records, EventBridge's detail, or an SNS envelope round either."""

    Records: list[EventRecord] = []
    detail: ObjectChange | None = None
    Type: str = ""
    Message: str = ""
    SubscribeURL: str = ""

    def changes(self) -> list[ObjectChange]:
        return [record.s3 for record in self.Records] + ([self.detail] if self.detail else [])


def refuse(refusal: RequestError) -> JsonResponse:
    error = {"code": refusal.code, "message": refusal.message}
    return JsonResponse({"error": error}, status=refusal.status)


@protocol_view(refuse, "POST")
def receive(request: HttpRequest) -> JsonResponse:
    client = require_client(request)
    hints = Hint.objects.bulk_create(_hints(client, _event(request.body)), BATCH_ROWS)
    return JsonResponse({"accepted": len(hints)})


def _event(body: bytes) -> S3Event:
    try:
        event = msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=S3Event)
        if event.Type == "Notification":
            return msgspec.json.decode(event.Message, type=S3Event)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise RequestError(400, "invalid_event", f"This is not an S3 event: {error}.") from None
    if event.SubscribeURL:  # not opened from here, since a caller chose the address
        logger.warning("To confirm the SNS subscription, open %r", event.SubscribeURL[:2000])
    return event


def _hints(client: Client, event: S3Event) -> Iterator[Hint]:
    watches = list(Watch.objects.all())
    for watch in watches:
        if watch.is_active and watch.bucket in client.buckets:
            scope = Scope.of(watch, watches)
            keys = dict.fromkeys(_keys(watch.bucket, event))
            yield from (Hint(bucket=watch.bucket, key=key) for key in keys if scope.covers(key))


def _keys(bucket_name: str, event: S3Event) -> Iterator[str]:
    bucket = grants.configured().get(bucket_name)
    if isinstance(bucket, S3Bucket):
        for change in event.changes():
            key = bucket.key_of(change.bucket.name, unquote_plus(change.object.key))
            if key and len(key) <= MAX_KEY_BYTES:
                yield key

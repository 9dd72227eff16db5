"""Publish to a topic: the real one in SNS, or an HTTP endpoint that stands for a subscriber."""

import os
from copy import copy
from functools import cache
from importlib.util import find_spec
from typing import Any

import msgspec
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from docflow.deliveries.addresses import parse_target
from docflow.deliveries.exchange import Answer
from docflow.deliveries.messages import Message, SignedJson
from docflow.deliveries.models import Delivery
from docflow.deliveries.transport import CONNECT_SECONDS
from ocr import DocumentError

REAL_TOPIC = "sns"


class Publication(Message, tag="publication"):
    """A message addressed to a topic's ARN, whose destination is looked up at every attempt.

    A corrected mapping then applies to undelivered messages, and clients never see destinations.
    """

    text: str

    def send(self, delivery: Delivery) -> Answer:
        if not (destination := settings.TOPICS.get(delivery.url)):
            return Answer(None, "DOCFLOW_TOPICS no longer maps this topic.")
        if destination == REAL_TOPIC:
            return _publish(delivery.url, self.text)
        forwarded = copy(delivery)
        forwarded.url = destination
        return _envelope(delivery, self.text).send(forwarded)

    def receiver(self, url: str) -> str:
        return url


def check_destinations() -> None:
    for topic, destination in settings.TOPICS.items():
        if destination != REAL_TOPIC:
            try:
                parse_target(destination)
            except DocumentError as error:
                raise ImproperlyConfigured(f"DOCFLOW_TOPICS, for {topic}: {error}") from None
        elif not find_spec("boto3"):
            raise ImproperlyConfigured(f"{topic} is in SNS, so run: pip install boto3")


def _envelope(delivery: Delivery, text: str) -> SignedJson:
    """The message as SNS posts it to a subscriber, but for Amazon's signature."""
    body = {
        "Type": "Notification",
        "MessageId": str(delivery.uuid),
        "TopicArn": delivery.url,
        "Message": text,
        "Timestamp": delivery.created_at.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    }
    headers = {
        "Content-Type": "text/plain; charset=UTF-8",
        "x-amz-sns-message-type": body["Type"],
        "x-amz-sns-message-id": body["MessageId"],
        "x-amz-sns-topic-arn": body["TopicArn"],
    }
    return SignedJson(msgspec.json.encode(body).decode(), headers=headers, by_operator=True)


def _publish(topic: str, text: str) -> Answer:
    from botocore.exceptions import BotoCoreError, ClientError

    region = topic.split(":")[3]
    try:
        reply = _connect(os.getpid(), region).publish(TopicArn=topic, Message=text)
    except (BotoCoreError, ClientError) as error:
        raise OSError(f"SNS did not take the message: {error}") from error
    return Answer(200, f"Published as {reply['MessageId']}.")


@cache
def _connect(pid: int, region: str) -> Any:
    """One client for each process, since a fork must not share connections."""
    import boto3
    from botocore.config import Config

    config = Config(
        connect_timeout=CONNECT_SECONDS,
        read_timeout=settings.CALLBACK_TIMEOUT,
        retries={"total_max_attempts": 1},  # the outbox tries again
    )
    return boto3.Session().client("sns", region, config=config)

import pytest
from django.core.exceptions import ImproperlyConfigured

from docflow.compat.textract.topics import Publication, check_destinations
from docflow.deliveries import outbox
from docflow.deliveries.models import Delivery

TOPIC = "arn:aws:sns:eu-west-1:123456789012:done"


def test_a_message_waits_for_its_mapping_and_keeps_its_id(owner, settings, receiver):
    def try_now():
        outbox.send_now(Delivery.objects.all())
        outbox.send(outbox.claim([]))
        return Delivery.objects.get().state

    outbox.post(1, owner.pk, TOPIC, Publication("{}"))
    assert try_now() == Delivery.State.WAITING

    settings.TOPICS, receiver.status = {TOPIC: receiver.url}, 503
    assert try_now() == Delivery.State.WAITING
    receiver.status = 204
    assert try_now() == Delivery.State.DELIVERED

    refused, taken = receiver.calls
    assert refused.body == taken.body


def test_an_unusable_destination_is_named_at_start_up(settings):
    settings.TOPICS = {TOPIC: "http://127.0.0.1:port/"}
    with pytest.raises(ImproperlyConfigured, match="DOCFLOW_TOPICS"):
        check_destinations()

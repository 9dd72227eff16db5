import time
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.http import http_date

from docflow.deliveries import outbox
from docflow.deliveries.messages import Attachment, Form, SignedJson
from docflow.deliveries.models import Delivery, DeliveryAttempt
from docflow.jobs import control
from docflow.jobs.models import Job
from tests.service import Receiver


@pytest.fixture
def post(owner, receiver):
    return lambda **options: outbox.post(1, owner.pk, receiver.url, SignedJson("{}"), **options)


def send_next():
    delivery = outbox.claim(busy_receivers=[])
    outbox.send(delivery)
    delivery.refresh_from_db()
    return delivery


def test_retries_start_at_30_seconds_and_stay_within_5_minutes_for_ever(post, receiver):
    receiver.status, receiver.answer = 500, b"the disk is full"
    post()
    gaps = []
    for _ in range(outbox.ATTEMPTS_KEPT + 2):
        gaps.append((send_next().due_at - timezone.now()).total_seconds())
        assert outbox.claim([]) is None
        Delivery.objects.update(due_at=Now())

    assert 20 < gaps[0] <= 30
    assert 200 < max(gaps) < 300
    assert (
        DeliveryAttempt.objects.filter(status=500, answer="the disk is full").count()
        == outbox.ATTEMPTS_KEPT
    )


def test_the_more_urgent_jobs_delivery_goes_first(post):
    usual, urgent = post(), post(priority=3)
    assert [outbox.claim([]), outbox.claim([]), outbox.claim([])] == [urgent, usual, None]


def test_a_dead_senders_delivery_is_claimed_again(post):
    delivery = post()
    outbox.claim([])
    Delivery.objects.update(due_at=Now())
    assert outbox.claim([]) == delivery


def test_a_message_that_alone_is_refused_is_not_resent_at_every_success(post, receiver):
    refused = post()
    for _ in range(4):
        receiver.status = 400
        while waiting := outbox.claim([]):
            outbox.send(waiting)
        receiver.status = 200
        post()
        send_next()

    assert refused.tries.count() == 2


def test_a_redirect_is_not_followed(post, receiver):
    with Receiver() as elsewhere:
        receiver.status, receiver.headers = 307, {"Location": elsewhere.url}
        post()
        assert (send_next().state, elsewhere.calls) == ("waiting", [])


def test_the_address_is_checked_again_when_sending(post, receiver, settings):
    post()
    settings.CALLBACK_ALLOW = []

    assert "DOCFLOW_CALLBACK_ALLOW" in send_next().tries.get().answer
    assert receiver.calls == []


def test_a_receiver_that_never_answers_is_cut_off(post, receiver, settings):
    settings.CALLBACK_TIMEOUT = 0.2
    receiver.awake.clear()
    post()

    delivery = send_next()

    assert delivery.state == "waiting"
    assert "did not answer in time" in delivery.tries.get().answer


def test_a_webhook_stops_at_410_until_it_is_sent_again_on_request(submit, post, receiver):
    job = submit()
    Job.objects.update(status=Job.Status.DONE)
    receiver.status = 410
    outbox.post(job.pk, job.client_id, receiver.url, SignedJson("{}"))
    gone = send_next()
    assert (gone.state, gone.tries.get().status) == ("gone", 410)

    receiver.status = 200
    Delivery.objects.update(due_at=Now())
    control.stop(job.pk)
    control.resume(job.pk)
    other = post()
    assert (send_next(), outbox.claim([])) == (other, None)

    control.redeliver(job.pk)
    assert send_next() == gone
    assert Delivery.objects.get(pk=gone.pk).state == "delivered"


def test_a_form_carries_the_result_so_it_is_tried_again_after_410(owner, receiver):
    receiver.status = 410
    outbox.post(1, owner.pk, receiver.url, Form("POST", [("statusCode", "1")]))
    assert send_next().state == "waiting"


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (lambda: "600", 600),
        (lambda: http_date(time.time() + 600), 600),
        (lambda: "9" * 400, 3600),
        (lambda: "1", 30),
        (lambda: "soon", 30),
    ],
)
def test_retry_after_lengthens_the_pause_up_to_an_hour(post, receiver, header, seconds):
    receiver.status, receiver.headers = 429, {"Retry-After": header()}
    post()
    delivery = send_next()
    pause = delivery.due_at - delivery.tries.get().ended_at
    assert pause.total_seconds() == pytest.approx(seconds, abs=10)


def test_another_messages_success_does_not_cut_retry_after_short(post, receiver):
    receiver.status, receiver.headers = 503, {"Retry-After": "600"}
    post()
    send_next()
    receiver.status = 200
    post()
    assert (send_next().state, outbox.claim([])) == ("delivered", None)


def test_a_result_that_cannot_be_read_is_sent_whole_once_it_can(owner, receiver):
    key = default_storage.save("result.pdf", ContentFile(b"%PDF- result"))
    stored = Path(default_storage.path(key))
    form = Form("POST", [], Attachment(key, "a.pdf", "application/pdf"))
    outbox.post(1, owner.pk, receiver.url, form)
    away = stored.rename(stored.with_name("away"))
    for _ in range(10):
        assert send_next().state == "waiting"
        Delivery.objects.update(due_at=Now())
    away.rename(stored)

    assert send_next().state == "delivered"
    assert [call.form for call in receiver.calls] == [{"file": b"%PDF- result"}]


def test_a_lost_file_is_explained_without_its_path(owner, receiver):
    lost = Attachment("jobs/0/1/lost.pdf", "letter.pdf", "application/pdf")
    outbox.post(1, owner.pk, receiver.url, Form("POST", [], lost))

    assert send_next().tries.get().answer == (
        "One of this job's stored files is missing. If the storage works, resubmit the job."
    )
    assert receiver.calls == []

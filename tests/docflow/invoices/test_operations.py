"""Retention and the metrics know of the review queue."""

from datetime import timedelta

from django.utils import timezone

from docflow.accounts.models import Client
from docflow.deliveries.models import Delivery
from docflow.invoices import review
from docflow.invoices.models import Invoice
from docflow.jobs import submission
from docflow.jobs.models import Job
from docflow.operations import retention
from docflow.operations.models import Receipt
from tests.docflow.invoices.records import doubtful, sound

LONG_AGO = timezone.now() - timedelta(days=31)


def kept(**rules):
    Client.objects.update(**rules)
    retention.erase_due()
    return list(Invoice.objects.order_by("id"))


def test_days_are_counted_from_the_review(receive):
    receive(sound(number="1"))
    waiting = receive(doubtful())
    Job.objects.update(ended_at=LONG_AGO)
    assert kept(keep_days=30) == [waiting]

    review.decide(waiting.pk, 1, "approve", "ann")
    assert kept(keep_days=30) == [waiting]

    Invoice.objects.update(decided_at=LONG_AGO)
    assert kept(keep_days=30) == []


def test_a_fetched_job_stays_until_the_client_has_the_outcome_too(receive, settings):
    settings.ERASE_GRACE = 0
    polled = receive(doubtful())
    called = receive(doubtful(number="1"), callback_url="http://127.0.0.1/")
    for invoice in (polled, called):
        Receipt.objects.create(job_id=invoice.job_id, at=LONG_AGO)
    Delivery.objects.update(state="delivered", created_at=LONG_AGO)
    assert kept(erases_delivered=True) == [polled, called]

    for invoice in (polled, called):
        review.decide(invoice.pk, 1, "approve", "ann")
    Delivery.objects.update(state="delivered")
    assert kept(erases_delivered=True) == [polled]

    retention.note_fetch(Job.objects.get())
    assert kept(erases_delivered=True) == []


def test_an_erased_invoice_still_counts_as_sent(receive, finish):
    first = receive(sound())
    again = submission.resubmit(first.job)
    finish(sound())
    Job.objects.filter(pk=again.pk).update(ended_at=LONG_AGO)
    assert [invoice.status for invoice in kept(keep_days=30)] == ["superseded"]

    copy = receive(sound())

    assert (copy.status, copy.duplicate_of) == ("review", None)
    assert "in a job that has been erased" in copy.duplicate_message


def test_the_metrics_count_a_clients_queue(receive, caller, stranger):
    receive(sound(number="1"))
    receive(doubtful())
    receive(doubtful(), client=stranger)
    Invoice.objects.update(created_at=LONG_AGO)

    text = caller.get("/metrics").text

    assert 'docflow_invoices_to_review{client="owner"} 1.0' in text
    assert 'docflow_oldest_review_seconds{client="owner"} 2.67' in text
    assert "stranger" not in text

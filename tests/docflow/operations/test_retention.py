import io
from datetime import timedelta
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.utils import timezone

from docflow.accounts.clients import Credentials, add_client
from docflow.accounts.models import Client
from docflow.core.storage import store
from docflow.deliveries import outbox
from docflow.deliveries.messages import Form, SignedJson
from docflow.deliveries.models import Delivery
from docflow.jobs.models import Document, Job
from docflow.operations import retention
from docflow.operations.models import Receipt
from docflow.web.archives import CHUNK_BYTES

LONG_AGO = timedelta(days=31)
NOTICE, RESULTS = SignedJson("{}"), Form("POST", [])


@pytest.fixture
def ended(submit):
    def ended(ago=timedelta(), message=None, is_accepted=True, **fields):
        job, moment = submit(), timezone.now() - ago
        Job.objects.filter(pk=job.pk).update(**{"status": "done", "ended_at": moment} | fields)
        if message:
            delivery = outbox.post(job.pk, job.client_id, "http://127.0.0.1/", message)
            if is_accepted:
                taken = {"state": Delivery.State.DELIVERED, "delivered_at": moment}
                Delivery.objects.filter(pk=delivery.pk).update(**taken)
        return job

    return ended


def survivors(**rules):
    Client.objects.filter(name="owner").update(**rules)
    retention.erase_due()
    return list(Job.objects.order_by("pk"))


def test_nothing_is_erased_by_default(ended):
    job = ended(LONG_AGO * 100, RESULTS, protocol="ocr-service")
    retention.note_fetch(job)

    assert survivors() == [job]
    assert not Receipt.objects.exists()


def test_jobs_go_some_days_after_they_end(ended, submit):
    ended(LONG_AGO)
    ended(LONG_AGO, status="failed")
    recent, waiting = ended(timedelta(days=29)), submit()
    Job.objects.update(created_at=timezone.now() - LONG_AGO * 2)

    assert survivors(keep_days=30) == [recent, waiting]
    assert Document.objects.count() == 1


def test_one_clients_rules_leave_the_others_alone(ended):
    other = add_client("other", Credentials())
    job = ended(LONG_AGO, RESULTS, protocol="ocr-service", client=other)

    assert survivors(keep_days=1, erases_delivered=True) == [job]


def test_a_job_that_is_undelivered_or_stopped_is_never_erased(ended):
    undelivered = ended(LONG_AGO, RESULTS, is_accepted=False, protocol="ocr-service")
    stopped = ended(LONG_AGO, RESULTS, protocol="ocr-service", request_stopped="Y")

    assert survivors(keep_days=1, erases_delivered=True) == [undelivered, stopped]


@pytest.mark.parametrize(
    ("protocol", "status", "message", "ago", "is_erased"),
    [
        ("ocr-service", "done", RESULTS, timedelta(), True),
        ("ocr-service", "done", Form("GET", []), LONG_AGO, False),
        ("watch", "done", NOTICE, timedelta(), True),
        ("api", "done", None, LONG_AGO, False),
        ("api", "done", NOTICE, LONG_AGO, False),
        ("api", "failed", None, LONG_AGO, False),
        ("api", "failed", NOTICE, timedelta(), False),
        ("api", "failed", NOTICE, LONG_AGO, True),
        ("enhancer", "done", NOTICE, timedelta(), False),
        ("enhancer", "done", NOTICE, LONG_AGO, True),
    ],
)
def test_delivered_means_that_the_client_has_the_outcome(
    ended, protocol, status, message, ago, is_erased
):
    job = ended(ago, message, protocol=protocol, status=status)

    assert survivors(erases_delivered=True) == ([] if is_erased else [job])


def test_each_fetch_leaves_time_for_the_other_results(ended, owner):
    job = ended(LONG_AGO)
    owner.erases_delivered = True
    Receipt.objects.create(job=job, at=timezone.now() - LONG_AGO)

    retention.note_fetch(job)
    assert survivors(erases_delivered=True) == [job]

    Receipt.objects.update(at=timezone.now() - timedelta(minutes=11))
    assert survivors() == []


@pytest.mark.django_db(transaction=True)
def test_a_zip_counts_as_fetched_only_once_it_is_whole(ended, client):
    job, credentials = ended(), Credentials()
    Job.objects.update(client=add_client("eraser", credentials, erases_delivered=True))
    url, headers = (
        f"/api/v1/jobs/{job.pk}/results.zip",
        {"Authorization": f"Bearer {credentials.token}"},
    )
    for name in ("first", "second"):
        job.results.create(name=name, key=name, size=CHUNK_BYTES)

    store({"first": bytes(2 * CHUNK_BYTES)})
    assert client.get(url, headers=headers).status_code == 410
    store({"second": b""})
    begun = client.get(url, headers=headers)
    default_storage.delete("second")
    with pytest.raises(FileNotFoundError):
        begun.getvalue()
    store({"second": b""})
    assert client.head(url, headers=headers).getvalue() == b""
    assert not Receipt.objects.exists()

    with ZipFile(io.BytesIO(client.get(url, headers=headers).getvalue())) as archive:
        # The only kind that Java's ZipInputStream takes from a stream.
        assert [entry.compress_type for entry in archive.infolist()] == [ZIP_DEFLATED] * 2
    assert Receipt.objects.exists()


def test_zero_days_is_refused_since_it_could_be_meant_as_for_ever(db):
    with pytest.raises(ValidationError, match="keep_days"):
        add_client("hasty", Credentials(), keep_days=0)


def test_old_delivered_jobs_wait_for_a_thorough_round(ended):
    old, _ = (ended(ago, RESULTS, protocol="ocr-service") for ago in (LONG_AGO, timedelta()))
    Client.objects.update(erases_delivered=True)

    retention.erase_due(1)
    assert list(Job.objects.all()) == [old]
    retention.erase_due(retention.ROUNDS_BETWEEN_THOROUGH)
    assert not Job.objects.exists()

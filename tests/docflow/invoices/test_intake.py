"""A job's invoices are stored when it ends, and one that was sent before is flagged."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.storage import default_storage
from django.db import connection

from docflow.invoices import review
from docflow.invoices.editing import Edit
from docflow.invoices.models import Fingerprint, HistoryEntry, Invoice, Reading
from docflow.jobs import control, queue, submission
from docflow.jobs.models import Job
from docflow.jobs.texts import packing
from tests.docflow.invoices.records import doubtful, sound


def statuses():
    return list(Invoice.objects.order_by("id").values_list("status", flat=True))


def test_each_invoice_of_a_file_is_stored_and_only_the_doubtful_one_waits(send, finish):
    send()

    first, second = finish(sound(), doubtful(number="RE-2042", page=2))

    assert (first.status, first.total, first.record.needs_review) == ("passed", "1190.00", False)
    assert (second.status, second.number, second.record.pages) == ("review", "RE-2042", [2])


@pytest.mark.django_db(transaction=True)
def test_a_job_does_not_end_without_its_invoices(send, finish, monkeypatch):
    job = send()
    task = queue.claim("worker")
    with monkeypatch.context() as broken, pytest.raises(OSError, match="outage"):
        broken.setattr(Fingerprint.objects, "bulk_create", _fail)
        finish(sound(), task=task)
    assert (Job.objects.get(pk=job.pk).status, statuses()) == ("running", [])

    queue.hand_back(task)
    finish(sound())

    assert (Job.objects.get(pk=job.pk).status, statuses()) == ("done", ["passed"])


def _fail(*_):
    raise OSError("outage")


RECEIPT = {"kind": "receipt", "number": None}


@pytest.mark.parametrize(
    ("first", "second", "is_copy"),
    [
        ({}, {"supplier": "MULLER GARTENMOBEL GMBH.", "number": "re 2041", "total": "1.00"}, True),
        ({}, {"supplier": "Misread", "date": None}, True),
        (
            {"supplier_tax_id": "DE1"},
            {"supplier_tax_id": "DE1", "supplier": "M", "total": "1"},
            True,
        ),
        (RECEIPT, RECEIPT, True),
        ({}, {"number": "RE-2042"}, False),
        ({}, {"supplier": "Another", "total": "5.00"}, False),
        ({}, {"date": "2024-03-12", "total": "5.00"}, False),
        ({}, {"kind": "credit_note"}, False),
        (RECEIPT, RECEIPT | {"date": "2025-03-13"}, False),
        ({"kind": "receipt"}, {"kind": "receipt", "date": "2025-03-13"}, False),
    ],
)
def test_a_second_copy_is_recognised_despite_a_misreading(receive, first, second, is_copy):
    original, later = receive(sound(**first)), receive(sound(**second))

    assert later.duplicate_of == (original.pk if is_copy else None)
    assert ("duplicate" in [check.code for check in later.record.checks]) == is_copy
    assert later.status == "review" or not is_copy


def test_the_same_file_is_a_copy_even_if_nothing_was_read(receive):
    blank = sound(supplier=None, number=None, total=None)
    original = receive(blank, data=b"%PDF-same")

    assert receive(blank, data=b"%PDF-same").duplicate_of == original.pk
    assert receive(blank).duplicate_of is None


def test_another_clients_invoice_is_no_copy(receive, stranger):
    receive(sound(), data=b"%PDF-same")

    theirs = receive(sound(), data=b"%PDF-same", client=stranger)

    assert (theirs.status, theirs.duplicate_of) == ("passed", None)


def test_a_correction_raises_and_clears_the_flag_but_never_flags_the_original(receive):
    original, misread = receive(doubtful()), receive(sound(number="RE-2047"))

    copy = review.correct(misread.pk, 1, [Edit("number", "RE-2041")], "ann")
    original = review.correct(original.pk, 1, [Edit("total", "1190")], "ann")

    assert (copy.duplicate_of, original.duplicate_of) == (original.pk, None)
    assert not review.correct(copy.pk, 2, [Edit("number", "RE-2047")], "ann").duplicate_message


def test_a_resubmission_takes_the_place_of_the_first_reading(receive, finish):
    first = receive(doubtful())
    receive(sound())  # a real copy, which must not make the new reading one
    second_job = submission.resubmit(first.job)
    (second,) = finish(doubtful())
    submission.resubmit(second_job)

    finish(sound())

    assert statuses() == ["superseded", "review", "superseded", "passed"]
    first.refresh_from_db()
    assert (first.superseded_by, first.record.needs_review) == (second, True)


def test_deleting_the_new_reading_brings_the_first_back(receive, finish):
    again = submission.resubmit(receive(sound()).job)
    finish(doubtful())

    control.delete(again.pk)

    assert Invoice.objects.values_list("status", "superseded_by", "version").get() == (
        "review",
        None,
        3,
    )


def test_a_resubmission_leaves_a_persons_work_and_cannot_be_paid_twice(receive, finish):
    first = review.decide(receive(doubtful()).pk, 1, "approve", "ann")
    submission.resubmit(first.job)

    (second,) = finish(sound())

    assert statuses() == ["approved", "review"]
    assert f"earlier reading of this file: see #{first.pk}" in second.duplicate_message


def test_deleting_a_job_leaves_nothing_of_its_invoices(receive):
    invoice = review.correct(receive(doubtful()).pk, 1, [Edit("total", "1190")], "ann")

    control.delete(invoice.job_id)

    assert not any(m.objects.exists() for m in (Invoice, Reading, HistoryEntry, Fingerprint))
    assert receive(sound()).status == "passed"


@pytest.mark.django_db(transaction=True)
def test_of_copies_that_end_at_once_only_one_passes(send, finish):
    if connection.vendor == "sqlite":
        pytest.skip("SQLite has one writer at a time")
    tasks = [send() and queue.claim("worker") for _ in range(6)]

    def end(task):
        finish(sound(), task=task)
        connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        list(pool.map(end, tasks))

    assert sorted(statuses()) == ["passed", *["review"] * 5]


def test_a_resubmission_is_no_duplicate_after_the_first_job_was_deleted(receive, finish):
    first = receive(sound()).job
    second = submission.resubmit(first)
    finish(sound())
    control.delete(first.pk)

    submission.resubmit(Job.objects.get(pk=second.pk))
    finish(sound())

    assert statuses() == ["superseded", "passed"]


@pytest.mark.parametrize(
    ("deleted", "left"),
    [
        ([2], ["superseded", "review"]),
        ([1], ["superseded", "passed"]),
        ([1, 2], ["review"]),
        ([2, 1], ["review"]),
    ],
)
def test_only_one_of_three_readings_counts_whichever_are_deleted(receive, finish, deleted, left):
    jobs = [receive(sound()).job]
    for _ in range(2):
        jobs.append(submission.resubmit(jobs[-1]))
        finish(sound())

    for index in deleted:
        control.delete(jobs[index].pk)

    assert statuses() == left


@pytest.mark.parametrize("was_approved", [False, True])
def test_an_attachment_that_opens_later_is_not_taken_for_the_one_that_had_its_page(
    receive, finish, was_approved
):
    known = receive(sound())
    if was_approved:
        review.decide(known.pk, 1, "approve", "ada")

    submission.resubmit(known.job)
    unlocked, again = finish(sound(number="RE-7"), sound(page=2))

    known.refresh_from_db()
    assert (unlocked.status, unlocked.duplicate_of) == ("passed", None)
    expected = (None, known.pk) if was_approved else (again.pk, None)
    assert (known.superseded_by_id, again.duplicate_of) == expected


def test_an_invoice_too_large_for_the_database_is_named_in_a_warning(send, finish, monkeypatch):
    monkeypatch.setattr(packing, "SAFE_BYTES", 0)
    monkeypatch.setattr(packing, "max_value_bytes", lambda: 100)
    job = send()

    assert finish(sound()) == []

    job.refresh_from_db()
    assert (job.status, [each["code"] for each in job.warnings]) == (
        "done",
        ["invoices_not_stored"],
    )
    with default_storage.open(job.results.get(name="invoices.json").key) as file:
        assert b"RE-2041" in file.read()

"""A watch's owner never changes by itself."""

import io
from importlib import import_module

import pytest
from django.apps import apps

from docflow.accounts import grants
from docflow.accounts.clients import Credentials, add_client
from docflow.accounts.models import Client
from docflow.jobs.models import Job
from docflow.watch.models import Hint, Watch
from tests.docflow.watch.inbox import OTHER_PDF, PDF, inbox_fixture  # noqa: F401


def grant(name, bucket="inbox"):
    return add_client(name, Credentials(), buckets=[bucket])


def change(name, **fields):
    Client.objects.filter(name=name).update(**fields)


def owners():
    return [job.client.name for job in Job.objects.order_by("id")]


@pytest.mark.parametrize("in_dashboard", [False, True])
@pytest.mark.parametrize(
    ("fields", "reason"),
    [({"is_active": False}, "billing is turned off"), ({"buckets": []}, "billing has lost")],
)
def test_files_wait_for_an_owner_that_is_off_or_has_lost_its_grant(
    inbox, in_dashboard, fields, reason
):
    grant("billing")
    grant("sales")
    if in_dashboard:
        Watch.objects.create(bucket="inbox")
    inbox.watch(*[] if in_dashboard else ["inbox"])
    change("billing", **fields)
    inbox.drop("scan.pdf")
    inbox.wait()
    assert owners() == []
    assert reason in Watch.objects.get().problem
    change("billing", is_active=True, buckets=["inbox"])
    inbox.wait(40)
    assert (owners(), Watch.objects.get().problem) == (["billing"], "")


def test_a_grant_after_the_first_file_does_not_move_the_watch(inbox):
    inbox.drop("first.pdf")
    inbox.wait()
    grant("billing")
    inbox.drop("second.pdf")
    inbox.wait()
    assert owners() == ["owner", "owner"]


def test_a_client_with_no_grant_never_stands_in_for_the_first_client(inbox):
    add_client("stranger", Credentials())
    change("owner", is_active=False)
    inbox.drop("scan.pdf")
    inbox.wait()
    assert owners() == []


def test_the_owner_outlasts_changes_to_the_setting_until_another_is_named(inbox):
    grant("billing")
    grant("sales")
    inbox.watch("inbox")
    change("billing", is_active=False)
    inbox.watch()
    inbox.watch("inbox?language=eng")
    inbox.drop("scan.pdf")
    inbox.wait()
    assert owners() == []
    inbox.watch("inbox?owner=sales")
    inbox.wait()
    assert owners() == ["sales"]


@pytest.mark.parametrize(
    ("granted", "off", "expected"),
    [
        (["billing"], ["billing"], []),
        (["billing", "sales"], ["billing"], ["sales"]),
        ([], [], ["owner"]),
    ],
)
def test_the_upgrade_fixes_the_owner_of_a_stored_watch(inbox, granted, off, expected):
    for name in granted:
        grant(name)
    Client.objects.filter(name__in=off).update(is_active=False)
    import_module("docflow.watch.migrations.0003_remember_stored_watches").remember(apps, None)
    grant("newcomer")
    inbox.watch("inbox")
    inbox.drop("scan.pdf")
    inbox.wait()
    assert owners() == expected


def test_an_s3_event_from_another_client_waits_for_the_owner(inbox, s3, client, monkeypatch):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    real_name, sales = s3.new_bucket(), Credentials()
    inbox.settings.BUCKETS, inbox.settings.WATCH_POLL = [f"scans=s3://{real_name}"], 3600
    grant("billing", "scans")
    add_client("sales", sales, buckets=["scans"])
    inbox.watch("scans")
    inbox.wait(1)
    change("billing", is_active=False)
    grants.bucket("scans").write("scan.pdf", io.BytesIO(OTHER_PDF))
    event = {"detail": {"bucket": {"name": real_name}, "object": {"key": "scan.pdf"}}}
    headers = {"Authorization": f"Bearer {sales.token}"}
    client.post("/bucket-events", event, "application/json", headers=headers)
    inbox.threads[0].follow(Hint.objects.get().key)
    inbox.wait(5)
    assert owners() == []
    change("billing", is_active=True)
    inbox.wait(40)
    assert owners() == ["billing"]

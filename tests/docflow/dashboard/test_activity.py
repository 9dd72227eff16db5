from datetime import UTC, datetime

import pytest

from docflow.accounts.clients import rotate_token
from docflow.accounts.models import Activity, Client
from docflow.watch.models import Watch
from tests.docflow.dashboard.pages import opened, without


def test_a_change_has_its_old_and_new_values_but_no_password(administrator, owner):
    address = f"/admin/accounts/client/{owner.pk}/change/"
    form = without(opened(administrator, address), "is_active")
    form |= {"keep_days": 7, "callback_username": "hook", "callback_password": "open sesame"}

    administrator.post(address, form)

    assert Activity.objects.get().changes == [
        ["Active", "Yes", "No"],
        ["Days to keep a job", "", "7"],
        ["Callback user name", "", "hook"],
        ["Callback password", None, None],
    ]


def test_only_what_changed_is_recorded(administrator, owner, settings, tmp_path):
    (tmp_path / "inbox").mkdir()
    settings.BUCKETS = [f"inbox={tmp_path / 'inbox'}"]
    other = Client.objects.create(name="other")
    Client.objects.update(buckets=["inbox"])
    watch = Watch.objects.create(bucket="inbox", folder="in", owner=owner)
    address = f"/admin/buckets/watch/{watch.pk}/change/"

    assert administrator.post(address, opened(administrator, address)).status_code == 302
    assert not Activity.objects.exists()

    administrator.post(address, opened(administrator, address) | {"owner": other.pk})
    assert Activity.objects.get().changes == [["On behalf of", "owner", "other"]]


def test_a_deletion_through_the_api_is_recorded_without_the_files_name(submit, owner, client):
    job, headers = submit(), {"Authorization": f"Bearer {rotate_token(owner)}"}

    statuses = [client.delete(f"/api/v1/jobs/{job.pk}/", headers=headers).status_code for _ in "12"]

    assert statuses == [204, 404]
    entry = Activity.objects.values_list("username", "action", "subject", "job_id").get()
    assert entry == ("owner (client)", "Deleted", f"Job {job.pk}", job.pk)


@pytest.mark.parametrize(
    ("query", "days"),
    [
        ({}, [4, 3, 2, 1]),
        ({"q": "Job 10"}, [1]),
        ({"q": "10"}, [2, 1]),
        ({"q": "LEASE uploaded"}, [1]),
        ({"who": "departed"}, [4, 3]),
        ({"action": "Gave priority"}, [2]),
        ({"action": "Changed"}, [4, 3]),
        ({"since": "2026-03-02", "until": "2026-03-03"}, [3, 2]),
        ({"until": "9999-12-31"}, [4, 3, 2, 1]),
    ],
)
def test_entries_are_found_by_job_file_person_action_and_date(administrator, query, days):
    entries = [
        ("clerk", "Uploaded", "Job 10: lease.pdf", 10),
        ("clerk", "Gave priority 5 to", "Job 101: lease.pdf", 101),
        ("departed", "Changed role", "clerk", None),
        ("departed", "Changed buckets", "billing", None),
    ]
    for day, (username, action, subject, job_id) in enumerate(entries, 1):
        at = datetime(2026, 3, day, 23, 30, tzinfo=UTC)
        Activity.objects.create(
            at=at, username=username, action=action, subject=subject, job_id=job_id
        )

    found = administrator.get("/admin/activity/", query).context["entries"]

    assert [entry.at.day for entry in found] == days

"""An action reports what really happened, and a failure gets a page that explains it."""

import io
import zipfile
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils.timezone import now

from docflow.accounts.models import Activity
from docflow.deliveries.models import Delivery
from docflow.jobs.models import Job
from docflow.web import archives
from tests.docflow.dashboard.test_jobs import ACT, changed, deliver, listed


@pytest.fixture
def act(administrator):
    """Gives the level and the text of each message that follows the action."""

    def act(action, *jobs, **fields):
        fields |= {"action": action, "job": jobs, "filters": "", "confirmed": ""}
        said = administrator.post(ACT, fields, follow=True).context["messages"]
        return [(message.level_tag, message.message.partition(". ")[0]) for message in said]

    return act


def done(job, **fields):
    key = default_storage.save(f"{job.folder}/tables.xlsx", ContentFile(b"cells"))
    job.results.create(name="tables.xlsx", key=key, size=5)
    return changed(job, status="done", **fields)


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def test_stop_and_resume_count_only_what_they_changed(submit, act):
    waiting, failed = submit().pk, changed(submit(), status="failed")
    undelivered = deliver(Job.objects.get(pk=done(submit())), "waiting")

    assert act("stop", waiting, failed, undelivered, 10**9) == [
        ("success", "Stopped 1 job."),
        ("warning", "Skipped 1 job that had already ended."),
        ("success", "Held the delivery of 1 job."),
        ("warning", "Skipped 1 job that had already been deleted."),
    ]
    assert act("stop", waiting) == [("warning", "Skipped 1 job that had been stopped.")]
    assert act("resume", waiting, failed, undelivered) == [
        ("success", "Resumed 1 job."),
        ("warning", "Skipped 1 job that had not been stopped"),
        ("success", "Released the delivery of 1 job."),
    ]
    assert act("priority", failed, priority=5) == [
        ("warning", "Skipped 1 job that had already ended.")
    ]
    assert not Activity.objects.filter(job_id=failed).exists()
    assert Job.objects.values_list("request_stopped", "priority").get(pk=failed) == ("N", 0)


def test_re_communicating_claims_no_delivery(submit, act):
    hanging, refused = deliver(submit(), "sending"), deliver(submit(), "waiting")
    Job.objects.update(status="done")

    assert act("redeliver", hanging, refused) == [
        ("warning", "Skipped 1 job whose receiver has not answered the present attempt"),
        ("info", "Queued 1 job to be sent again"),
    ]


def test_a_receiver_that_is_gone_is_shown_and_can_be_tried_again(submit, administrator, act):
    job = deliver(Job.objects.get(pk=done(submit())), "gone")

    assert listed(administrator, delivery="owed") == [job]
    assert "docflow has stopped trying" in administrator.get(f"/admin/jobs/{job}/").text
    act("redeliver", job)
    assert Delivery.objects.get().state == "waiting"


def test_a_failed_job_that_was_resubmitted_no_longer_counts_as_failed(submit, administrator, act):
    first = changed(submit(), status="failed", error_code="password_required")
    Job.objects.get().history.create(
        step="open", number=1, outcome="failed", error_code="password_required", started_at=now()
    )
    assert act("resubmit", first) == [("success", "Resubmitted 1 job.")]

    assert act("resubmit", first) == [
        ("warning", "Skipped 1 job that had already been resubmitted")
    ]
    assert Job.objects.count() == 2
    assert listed(administrator, status="failed") == []
    assert listed(administrator, status="resubmitted") == [first]
    tiles = administrator.get("/admin/").context["tiles"]
    assert [tile.label for tile in tiles if tile.size] == ["Waiting"]
    for address in ("/admin/jobs/", f"/admin/jobs/{first}/"):
        assert "Choose Resubmit" not in administrator.get(address).text


def test_a_clients_highest_priority_does_not_bind_staff(owner, administrator, act):
    owner.highest_priority = 5
    owner.save()
    upload = {"outputs": "text", "priority": 100, "client": owner.pk}

    first = administrator.post("/admin/upload/", upload | {"file": ContentFile(b"%PDF-", "a.pdf")})
    act("resubmit", first.json()["id"])
    act("resubmit", first.json()["id"], priority=70)

    priorities = Job.objects.order_by("id").values_list("priority", "tasks__rank")
    assert list(priorities) == [(100, -100), (100, -100), (70, -70)]


def test_an_upload_that_is_tried_again_makes_one_job(owner, administrator):
    def upload(key, outputs="text"):
        fields = {"outputs": outputs, "key": key, "file": SimpleUploadedFile("a.pdf", b"%PDF-")}
        return administrator.post("/admin/upload/", fields).json()["id"]

    assert upload("one") == upload("one")
    assert len({upload("one"), upload("two"), upload("one", outputs="pdf")}) == 3
    assert Activity.objects.count() == 3


def test_staff_are_not_offered_the_test_module(administrator):
    offered = dict(administrator.get("/admin/upload/").context["form"].fields["module"].choices)
    assert ("spacy" in offered, "test_upper" in offered) == (True, False)


def test_deleting_says_when_the_original_stays(submit, administrator, act):
    first, second = submit().pk, submit().pk

    asked = administrator.post(ACT, {"action": "delete", "job": first}).text

    assert "An original stays" in asked
    assert act("delete", first) == [
        ("success", "Deleted 1 job."),
        ("info", "An original was kept for 1 other job."),
    ]
    assert act("delete", second) == [("success", "Deleted 1 job.")]


def test_a_nearly_full_disk_is_explained(submit, administrator, settings):
    job = submit()
    settings.MIN_FREE_BYTES = 2**62

    again = administrator.post(
        ACT, {"action": "resubmit", "job": job.pk, "confirmed": ""}, follow=True
    )
    sample = administrator.post("/admin/upload/sample/")

    assert "Skipped 1 job. The server&#x27;s disk is nearly full." in again.text
    assert sample.status_code == 503
    assert "disk is nearly full" in sample.context["explanation"]


def test_a_form_with_an_old_csrf_token_and_a_crash_get_a_page(administrator, monkeypatch):
    strict = Client(enforce_csrf_checks=True, raise_request_exception=False)
    strict.cookies = administrator.cookies
    monkeypatch.setattr("docflow.dashboard.charts.last_hour", lambda now: 1 / 0)

    stale, crashed = strict.post(ACT, {"action": "stop"}), strict.get("/admin/")

    assert (stale.status_code, "Nothing was done" in stale.text) == (403, True)
    assert (crashed.status_code, "Go to the overview" in crashed.text) == (500, True)


@pytest.mark.parametrize("query", ["", "action=stop", "action=delete&confirmed="])
def test_a_get_changes_nothing(submit, administrator, query):
    job = submit()

    assert administrator.get(f"{ACT}?{query}&job={job.pk}", follow=True).status_code == 200

    assert Job.objects.get().status == "queued"


def test_downloads_are_named_after_the_start_of_the_documents_name(submit, administrator):
    stem = f"Invoice 2041 from {'Müller & Söhne ' * 4}of May"
    job = done(submit(), file_name=f"{stem}{'!' * 150}.pdf")
    short = f"{stem}{'!' * 8}"

    alone = administrator.get(f"/admin/jobs/{job}/results/tables.xlsx")
    packed = unzipped(administrator.post(ACT, {"action": "zip", "job": job}))

    assert alone.filename == f"{short} tables.xlsx"
    assert packed == {
        f"{job} {short}/tables.xlsx": b"cells",
        f"{job} {short}/original/{short}.pdf": b"%PDF-",
    }


def test_a_zip_says_what_it_lacks_before_the_download_and_inside(submit, administrator):
    harmed, waiting = submit(b"%PDF-1"), submit(b"%PDF-2")
    done(harmed)
    default_storage.delete(harmed.results.get().key)
    chosen = {"action": "zip", "job": [harmed.pk, waiting.pk]}
    lacking = [
        f"{harmed}, letter.pdf: Missing from the storage: tables.xlsx.",
        f"{waiting}, letter.pdf: It is still waiting, so it has no results yet.",
    ]

    asked = administrator.post(ACT, chosen).text.replace("<bdi>", "").replace("</bdi>", "")
    packed = unzipped(administrator.post(ACT, chosen | {"confirmed": ""}))

    assert [line for line in lacking if line in asked] == lacking
    assert packed.pop("Not included.txt").decode().splitlines() == lacking
    assert list(packed.values()) == [b"%PDF-1", b"%PDF-2"]


def test_a_missing_or_damaged_file_is_named_and_not_handed_out(submit, administrator):
    job = submit()
    done(job)
    Path(default_storage.path(job.document.key)).write_bytes(b"other")
    packed = unzipped(administrator.post(ACT, {"action": "zip", "job": job.pk}))
    default_storage.delete(job.results.get().key)

    original = administrator.get(f"/admin/jobs/{job.pk}/original")
    result = administrator.get(f"/admin/jobs/{job.pk}/results/tables.xlsx")

    assert b"The stored original is damaged" in packed.pop("Not included.txt")
    assert list(packed.values()) == [b"cells"]
    assert (original.status_code, result.status_code) == (410, 410)
    assert "original is damaged" in original.context["explanation"]
    assert "stored files is missing" in result.context["explanation"]


def test_the_page_of_a_job_whose_files_are_missing_opens(submit, administrator):
    job = submit()
    job.results.create(name="entities.json", key=f"{job.folder}/lost", size=1)
    job.stored_pages.create(number=1, key=f"{job.folder}/lost-page")
    changed(job, status="done", pages=1, stored_options={"modules": ["spacy"]})

    assert administrator.get(f"/admin/jobs/{job.pk}/").status_code == 200


def test_a_programs_zip_fails_before_it_starts_if_a_later_file_is_missing(submit):
    job = submit()
    key = default_storage.save(f"{job.folder}/large", ContentFile(bytes(2 * archives.CHUNK_BYTES)))
    job.results.create(name="searchable.pdf", key=key, size=1)
    job.results.create(name="text.txt", key=f"{job.folder}/lost", size=1)

    with pytest.raises(FileNotFoundError):
        archives.download_results(job)

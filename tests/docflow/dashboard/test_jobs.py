import io
import zipfile
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from docflow.accounts.models import Activity
from docflow.dashboard import documents
from docflow.dashboard.jobs import actions, listing
from docflow.deliveries.models import Delivery
from docflow.jobs.models import Job
from docflow.jobs.texts import intake
from docflow.search import index
from docflow.watch.models import Watch

ACT = "/admin/jobs/act/"


def listed(browser, **filters):
    return [job.pk for job in browser.get("/admin/jobs/", filters).context["jobs"]]


def changed(job, **fields):
    Job.objects.filter(pk=job.pk).update(**fields)
    return job.pk


def deliver(job, state):
    url = "http://receiver/"
    Delivery.objects.create(job_id=job.pk, client=job.client, url=url, message={}, state=state)
    return job.pk


def test_filters_find_jobs_by_state_protocol_delivery_name_and_reference(submit, administrator):
    failed = changed(submit(), status="failed", file_name="MÜLLER 100%.pdf")
    watched = changed(submit(reference="Order 77x"), protocol="watch")
    undelivered, delivered = deliver(submit(), "held"), deliver(submit(), "delivered")

    for filters, expected in [
        ({"status": "failed"}, [failed]),
        ({"protocol": "watch"}, [watched]),
        ({"delivery": "owed"}, [undelivered]),
        ({"delivery": "delivered"}, [delivered]),
        ({"delivery": "none"}, [watched, failed]),
        ({"q": "müller"}, [failed]),
        ({"q": "%"}, [failed]),
        ({"q": "der 77X"}, [watched]),
        ({"q": "100 müller"}, [failed]),
        ({"q": "order müller"}, []),
        ({"q": f"#{undelivered}"}, [undelivered]),
        ({"q": f"Job {undelivered}"}, [undelivered]),
        ({"q": "müller", "status": "queued"}, []),
    ]:
        assert listed(administrator, **filters) == expected, filters


def test_a_bookmark_with_the_protocol_filters_earlier_name_still_filters(submit, administrator):
    watched = changed(submit(), protocol="watch")
    changed(submit(), protocol="watch", status="failed")
    submit()

    opened = administrator.get("/admin/jobs/?door=watch&status=queued", follow=True)

    assert [job.pk for job in opened.context["jobs"]] == [watched]
    assert opened.context["filters"]["protocol"].value() == "watch"


def test_the_list_says_why_a_job_failed(submit, administrator):
    changed(submit(), status="failed", error_code="password_required")
    changed(submit(), status="failed", error_code="unsupported_type", error_message="Not a <b>")
    changed(submit(), status="failed", error_message=f"{'It is long. ' * 20}Do this.")
    shown = administrator.get("/admin/jobs/").text
    assert "It is long. Do this." in shown
    assert "This PDF is locked" in shown
    assert "Not a &lt;b&gt;" in shown


def test_a_receiver_that_keeps_refusing_takes_one_line_of_the_timeline(submit, administrator):
    job = deliver(submit(), "delivered")
    for status in (500, 500, 500, 200):
        Delivery.objects.get().tries.create(status=status, taken=status == 200)

    events = administrator.get(f"/admin/jobs/{job}/").context["events"]

    attempts = sorted(event.title for event in events[1:])
    assert attempts == ["Delivered to receiver", "Not delivered to receiver in 3 attempts"]


@pytest.mark.django_db(transaction=True)
def test_search_shows_each_document_once_over_several_screens(submit, administrator, monkeypatch):
    monkeypatch.setattr(documents, "HITS_PER_PAGE", 2)
    jobs = [submit() for _ in range(3)]
    index.add(index.entry(job.pk, 1, page, "An okapi") for job in jobs for page in (1, 2, 3))

    first = administrator.get("/admin/documents/?q=okapi")
    second = administrator.get("/admin/documents/?q=okapi&skip=2")

    assert 'href="?q=okapi&amp;skip=2">Show more' in first.text
    assert "Show more" not in second.text
    assert [hit.job for hit in first.context["hits"] + second.context["hits"]] == jobs[::-1]


def test_search_finds_a_document_by_its_name_too(submit, administrator):
    job, _ = changed(submit(), file_name="Bank statement April.pdf"), submit()

    named = administrator.get("/admin/documents/", {"q": '"april" stat*'}).context["named"]

    assert [one.pk for one in named] == [job]


def test_a_day_is_the_browsers_day(submit, administrator):
    job = changed(submit(), created_at=datetime(2026, 3, 1, 23, 30, tzinfo=UTC))
    assert listed(administrator, since="2026-03-02") == []

    administrator.cookies["timezone"] = "Europe/Berlin"

    assert listed(administrator, since="2026-03-02", until="2026-03-02") == [job]


@pytest.mark.parametrize(
    "query",
    ["since=0001-01-01", "until=9999-12-31", "before=x", f"q={'9' * 40}", "client=x", "q=%00"],
)
def test_an_odd_address_gets_a_page(submit, administrator, query):
    submit()
    administrator.cookies["timezone"] = "Pacific/Auckland"

    for address in ("/admin/jobs/", "/admin/documents/", "/admin/activity/"):
        assert administrator.get(f"{address}?{query}").status_code == 200


def test_paging_reaches_every_match_although_each_request_is_bounded(
    submit, administrator, monkeypatch
):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    monkeypatch.setattr(listing, "MAX_JOBS_SCANNED", 4)
    jobs = [submit(reference=letter) for letter in "xzzzzzxzxxxx"]

    found, before = [], ""
    while before is not None and len(found) < 6:
        context = administrator.get("/admin/jobs/", {"q": "x", "before": before}).context
        found, before = found + context["jobs"], context["older"]

    assert found == [job for job in reversed(jobs) if job.reference == "x"]


@pytest.mark.parametrize("address", ["", "jobs/", "documents/", "activity/"])
def test_more_jobs_take_no_more_queries(submit, administrator, address):
    def queries_with_more(count):
        for _ in range(count):
            job = submit()
            administrator.post(ACT, {"action": "resume", "job": deliver(job, "waiting")})
            changed(job, status="done", pages=1)
            submit()
        with CaptureQueriesContext(connection) as queries:
            assert administrator.get(f"/admin/{address}").status_code == 200
        return len(queries)

    assert queries_with_more(1) == queries_with_more(4)


def test_an_action_goes_on_past_jobs_that_refuse_and_says_why(submit, administrator):
    ended, waiting = submit(callback_url="http://127.0.0.1:9/"), submit()
    changed(ended, status="done")

    chosen = {"action": "redeliver", "job": [ended.pk, waiting.pk], "filters": ""}
    text = administrator.post(ACT, chosen, follow=True).text

    assert "Queued 1 job to be sent again." in text
    assert "Skipped 1 job. This job has no callback address." in text
    assert list(Activity.objects.values_list("username", "job_id")) == [("administrator", ended.pk)]


def test_all_that_match_are_the_newest_and_none_if_the_filter_is_wrong(
    submit, administrator, monkeypatch
):
    monkeypatch.setattr(actions, "MAX_JOBS_PER_ACTION", 2)
    _, second, _, third = (submit(reference=word).pk for word in ("a1", "a2", "b", "a3"))

    def matching(query):
        return administrator.get(f"/admin/jobs/matching/?{query}").json()

    assert matching("q=a") == {"ids": [third, second], "is_cut": True}
    assert matching("q=a2") == {"ids": [second], "is_cut": False}
    assert matching("status=nonsense")["ids"] == []


def test_the_list_counts_its_matches_and_says_where_it_stopped(submit, administrator, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    for letter in "xxzxx":
        submit(reference=letter)

    def count(text):
        return administrator.get("/admin/jobs/", {"q": text}).context["matches"]

    assert (count("x"), count("z")) == ("4 jobs.", "1 job.")
    monkeypatch.setattr(listing, "MAX_JOBS_SCANNED", 4)
    assert count("x") == "3 jobs among the newest 4."
    monkeypatch.setattr(listing, "MAX_COUNTED", 2)
    assert count("x") == "More than 2 jobs."


def test_priority_is_asked_for_and_checked(submit, administrator):
    job = submit()
    request = {"action": "priority", "job": job.pk, "confirmed": ""}

    assert "less than or equal" in administrator.post(ACT, request | {"priority": 10**6}).text
    administrator.post(ACT, request | {"priority": 5})

    assert job.tasks.get().rank == -5
    assert Activity.objects.get().action == "Gave priority 5 to"


def test_resubmitting_keeps_what_was_left_empty(submit, administrator):
    job = submit(priority=3, password="sesame")

    administrator.post(ACT, {"action": "resubmit", "job": job.pk, "confirmed": ""})

    again = Job.objects.get(resubmission_of=job)
    assert (again.options.outputs, again.priority, again.encrypted_password) == (
        job.options.outputs,
        3,
        "",
    )


def test_names_in_a_zip_stay_inside_their_folder(submit, administrator):
    job = changed(submit(), file_name="../..\\evil:é.pdf", status="done")

    response = administrator.post(ACT, {"action": "zip", "job": job})

    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        assert archive.namelist() == [f"{job} _.._evil_é/original/_.._evil_é.pdf"]
        assert archive.read(archive.namelist()[0]) == b"%PDF-"


def test_a_download_cannot_run_script(submit, administrator):
    job = changed(submit(b"<script>alert(1)</script>"), file_name="page.html")

    headers = administrator.get(f"/admin/jobs/{job}/original").headers

    assert headers["Content-Type"] == "application/octet-stream"
    assert headers["Content-Disposition"].startswith("attachment")
    assert "sandbox" in headers["Content-Security-Policy"]


def test_a_batch_of_texts_has_a_page_but_no_document(owner, administrator):
    intake.submit(owner, "test_upper", {"greeting": "hello"})
    job = Job.objects.get()

    assert "0 of 1 text" in administrator.get("/admin/jobs/").text
    assert "batch of 1 text" in administrator.get(f"/admin/jobs/{job.pk}/").text
    assert "no worker takes them:</strong> test_upper" in administrator.get("/admin/").text
    for part in ("original", "pages/1.jpg"):
        assert administrator.get(f"/admin/jobs/{job.pk}/{part}").status_code == 404


@pytest.mark.parametrize(
    ("ticked", "language"), [(["deu", "fra"], "deu+fra"), ([], "nld"), (["detect"], "")]
)
def test_a_resubmission_takes_several_languages_or_keeps_them(
    submit, administrator, monkeypatch, ticked, language
):
    monkeypatch.setattr("ocr.languages.installed", lambda: dict.fromkeys(["deu", "fra", "nld"]))
    job = changed(submit(), stored_options={"language": "nld"})
    administrator.post(ACT, {"action": "resubmit", "job": job, "confirmed": "", "language": ticked})
    assert Job.objects.get(resubmission_of=job).options.language == language


def test_a_watched_folder_takes_several_languages(administrator, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("ocr.languages.installed", lambda: dict.fromkeys(["deu", "fra"]))
    settings.BUCKETS = [f"inbox={tmp_path}"]
    fields = {"bucket": "inbox", "priority": 0, "language": ["deu", "fra"]}
    administrator.post("/admin/buckets/watch/add/", fields)
    watch = Watch.objects.get(language="deu+fra")
    form = administrator.get(f"/admin/buckets/watch/{watch.pk}/change/").context["adminform"].form
    assert form["language"].value() == ["deu", "fra"]

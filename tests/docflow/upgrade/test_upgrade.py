"""What a released version stored opens whole. make_fixture.py says what the archive holds.

The data folder is SQLite's. The backup goes into whichever database the tests are run on.
"""

import hashlib
import io
import json
import re
import tarfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from standardwebhooks import Webhook

from tests.layers import pdfium_text
from tests.printing import LETTER, typeset
from tests.service import Api, Receiver, Service, eventually

pytestmark = pytest.mark.recovery

ARCHIVE = Path(__file__).with_name("version-1.tar.xz")
ENDED = ("digital", "scanned", "locked", "failed", "owed", "watched")
# A block's id derives from the stored page, and a page that was read keeps its confidences.
OF_ITS_VERSION = re.compile(rb'[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|"[Cc]onfidence":[\d.]+')
TEXTS = "/api/modules/test_upper/"


def unpack(folder):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module", params=["data folder", "backup"])
def site(request, tmp_path_factory):
    folder = unpack(tmp_path_factory.mktemp("upgrade"))
    settings = {
        "DOCFLOW_WORKERS": 1,
        "DOCFLOW_BUCKETS": f"inbox={folder / 'inbox'}",
        "DOCFLOW_WATCH": "inbox",
        "DOCFLOW_WATCH_SETTLE": 1,
    }
    if request.param == "backup":
        service = Service(folder / "restored", **settings)
    else:
        service = Service(folder, DATABASE_URL="", **settings)
    site = SimpleNamespace(**json.loads((folder / "expected.json").read_text()))
    with closing(service), Receiver() as site.receiver:
        if request.param == "backup":
            done = service.command("restore", str(folder / "backup"))
            assert done.returncode == 0, done.stderr
        # The port of the receiver that was owed the callback may be anyone's by now.
        service.sql(
            f"UPDATE deliveries_delivery SET url = '{site.receiver.url}' WHERE url LIKE 'http%'"
        )
        site.service, site.inbox = service, folder / "inbox"
        site.api = service.api = Api(service, site.clients["billing"])
        service.start()
        yield site


def old_job(site, name):
    return site.jobs[name]["job"]


def as_known_to(old, new):
    """The members of `new` that `old` had, without the addresses, which hold a port."""
    return {name: new[name] for name in old.keys() - {"url", "original", "results"}}


def test_ended_jobs_are_as_they_were(site):
    for name in ENDED:
        old, new = old_job(site, name), site.api.job(old_job(site, name))
        assert as_known_to(old, new) == as_known_to(old, old)
        assert new["results"].keys() == old["results"].keys()
        attempts = zip(site.jobs[name]["attempts"], site.api.history(old)["attempts"], strict=True)
        assert all(as_known_to(before, after) == before for before, after in attempts)


def test_every_original_and_result_downloads_byte_for_byte(site):
    for stored in site.jobs.values():
        for path, sha256 in stored["files"].items():
            data = site.api.get(f"jobs/{stored['job']['id']}/{path}").content
            assert hashlib.sha256(data).hexdigest() == sha256, (stored["job"]["id"], path)


@pytest.mark.parametrize(
    ("query", "name", "page"),
    [
        ("ubermut", "digital", 2),
        ("INV-2024-07", "digital", 2),
        ('"lighthouse keeper"', "scanned", 1),
        ("walrus", "locked", 1),
    ],
)
def test_search_finds_old_pages(site, query, name, page):
    hits = eventually(lambda: site.api.get("search/", params={"q": query}).json()["results"])

    assert [(hit["job"], hit["page"]) for hit in hits] == [(old_job(site, name)["id"], page)]


def test_a_deleted_jobs_id_is_not_given_again(site):
    assert site.api.submit(typeset(LETTER), outputs="text")["id"] > site.deleted_id
    assert site.api.get(f"jobs/{site.deleted_id}/").status_code == 404


def test_each_token_sees_its_own_jobs_alone(site):
    other = Api(site.service, site.clients["default"])

    assert other.get("jobs/").json()["results"] == []
    assert other.get(f"jobs/{old_job(site, 'digital')['id']}/").status_code == 404


def test_staff_log_in_with_their_roles_and_see_old_pages(site):
    admin, clerk = (site.service.log_in(name, site.staff[name]) for name in ("admin", "clerk"))
    dashboard = f"{site.service.url}/admin"

    assert admin.get(f"{dashboard}/accounts/client/").status_code == 200
    assert clerk.get(f"{dashboard}/accounts/client/").status_code == 403
    for name in site.jobs:
        assert clerk.get(f"{dashboard}/jobs/{old_job(site, name)['id']}/").status_code == 200
    for name in ("scanned", "locked"):
        picture = clerk.get(f"{dashboard}/jobs/{old_job(site, name)['id']}/pages/1.jpg")
        assert Image.open(io.BytesIO(picture.content)).format == "JPEG"


@pytest.mark.parametrize("name", ["half_read", "waiting", "waiting_locked"])
def test_unfinished_jobs_end_with_the_results_of_an_undisturbed_run(site, name, tmp_path):
    api, password = site.api, site.pdf_password if name == "waiting_locked" else ""
    job = api.wait(old_job(site, name))
    again = api.wait(api.act(job, "resubmit", password=password))

    assert (job["status"], job["attempts"], job["warnings"]) == ("done", 1, again["warnings"])
    assert job["results"].keys() == again["results"].keys()
    assert LETTER[0] in api.result(job, "text.txt").decode()
    for result in job["results"].keys() - {"searchable.pdf", "tables.xlsx"}:  # these hold a date
        first, second = (OF_ITS_VERSION.sub(b"", api.result(one, result)) for one in (job, again))
        assert first.splitlines() == second.splitlines(), result
    (tmp_path / "result.pdf").write_bytes(api.result(job, "searchable.pdf"))
    assert LETTER[0] in str(pdfium_text(tmp_path / "result.pdf", password))


def test_a_stopped_job_stays_stopped_and_resumes_with_the_scan_that_it_had_read(site, tmp_path):
    api, job = site.api, old_job(site, "stopped")
    assert (api.job(job)["status"], api.job(job)["pages_done"]) == ("stopped", 1)

    job = api.wait(api.act(job, "resume"))

    assert job["status"] == "done"
    (tmp_path / "result.pdf").write_bytes(api.result(job, "searchable.pdf"))
    for text in (api.result(job, "text.txt").decode(), str(pdfium_text(tmp_path / "result.pdf"))):
        assert all(line in text for line in LETTER)


def test_texts_keep_their_results_and_waiting_ones_are_processed(site):
    assert site.api.get(f"{TEXTS}done").text == "FRÜH"
    assert eventually(lambda: site.api.get(f"{TEXTS}waiting")).text == "SPÄT"


def test_the_owed_callback_arrives_with_its_id_and_the_clients_signature(site):
    job = old_job(site, "owed")
    call = site.receiver.wait()

    event = Webhook(site.clients["billing"]["webhook_secret"]).verify(call.body, dict(call.headers))
    assert (event["data"]["id"], call.headers["webhook-id"]) == (job["id"], site.webhook_id)


def test_the_watch_keeps_its_owner_and_takes_only_new_files(site):
    (site.inbox / "index.txt").write_text("The scanner's own notes, which it never took")
    (site.inbox / "new.pdf").write_bytes(typeset(LETTER))

    eventually((site.inbox / "new_ocr.pdf").exists)

    references = [job["reference"] for job in site.api.get("jobs/").json()["results"]]
    watched = [reference for reference in references if reference.startswith("inbox/")]
    assert watched == ["inbox/new.pdf", "inbox/letter.pdf"]


def test_rebuilding_a_sqlite_table_does_not_free_the_ids_of_deleted_rows(tmp_path):
    """Stored files are named after their task's id, and outlive its row."""
    last_task = "SELECT seq FROM sqlite_sequence WHERE name = 'jobs_task'"
    with closing(Service(unpack(tmp_path), DATABASE_URL="")) as service:
        before = service.sql(last_task)
        assert before > service.sql("SELECT MAX(id) FROM jobs_task")

        service.add_client("newcomer")  # which migrates

        assert service.sql(last_task) == before

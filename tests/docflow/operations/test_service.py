"""Operations on a real service, whose housekeeping runs every second."""

import io
import re
import shutil

import pikepdf
import pytest

from tests.printing import typeset
from tests.service import Service, eventually
from tests.smtp import MailServer

WORD, PASSWORD = "Quillfeather", "sesame-for-the-pdf"


@pytest.fixture(scope="module")
def mail():
    with MailServer() as server:
        yield server


@pytest.fixture(scope="module")
def site(tmp_path_factory, mail):
    folder = tmp_path_factory.mktemp("operations")
    (folder / "inbox").mkdir()
    settings = {
        "DOCFLOW_WORKERS": 1,
        "DOCFLOW_LEASE": 3,
        "DOCFLOW_LOG_LEVEL": "DEBUG",
        "DOCFLOW_ERASE_GRACE": 0,
        "DOCFLOW_BUCKETS": f"inbox={folder / 'inbox'}",
        "DOCFLOW_WATCH": "inbox",
        "DOCFLOW_WATCH_POLL": 1,
        "DOCFLOW_RETRY_INTERVAL": 1,
        "DOCFLOW_MAIL_URL": mail.url,
        "DOCFLOW_MAIL_TO": "admin@example.org",
        "DOCFLOW_MAIL_INTERVAL": 1,
    }
    with Service(folder, **settings) as service:
        yield service


def locked(pdf):
    with pikepdf.open(io.BytesIO(pdf)) as document:
        document.save(file := io.BytesIO(), encryption=pikepdf.Encryption(user=PASSWORD))
    return file.getvalue()


def stored(site):
    return {path for path in (site.data / "files").rglob("*") if path.is_file()}


def test_a_delivered_job_leaves_nothing_in_the_storage_the_index_or_the_log(site, receiver):
    api = site.add_client("clinic", "--erase-once-delivered", "--callback-password", "hunter-two")
    before = stored(site)
    job = api.process(
        locked(typeset([f"Dear Mrs {WORD}, your results are enclosed."])),
        name=f"{WORD}.pdf",
        reference=WORD,
        password=PASSWORD,
        callback_url=f"{receiver.url}?key=in-the-address",
    )
    receiver.wait()
    unlocked = api.process(typeset([WORD]), outputs="text")  # only such a job's thumbnail is kept
    site.log_in().get(f"{site.url}/admin/jobs/{unlocked['id']}/thumbnails/1.jpg")
    assert {"picture-1", "thumbnail-1"} <= {path.name for path in stored(site) - before}
    assert api.get("search/", params={"q": WORD}).json()["results"]

    assert api.head(job["results"]["text.txt"]).ok
    assert not site.sql("SELECT job_id FROM operations_receipt")
    for each in (job, unlocked):
        assert WORD.encode() in api.result(each, "text.txt")

    eventually(lambda: stored(site) == before)
    assert api.get(f"jobs/{job['id']}/").status_code == 404
    assert not api.get("search/", params={"q": WORD}).json()["results"]
    assert not site.sql(f"SELECT id FROM search_entry WHERE text LIKE '%{WORD}%'")
    files = list(site.data.glob("docflow.sqlite3*"))
    trace = WORD[1:].encode()  # the index folds case
    eventually(lambda: not any(trace in path.read_bytes() for path in files))

    for event in ("accepted", "done", "delivery taken", "deleted"):
        assert f"Job {job['id']}: {event}" in site.output
    secrets = [value for name, value in api.credentials.items() if name != "name"]
    for private in (WORD, PASSWORD, "hunter-two", "in-the-address", *secrets):
        assert private not in site.output


def test_two_machines_mail_a_failure_and_a_vanished_folder_once(site, mail):
    site.start_worker()
    job = site.api.process(b"%PDF-1.7 cut short", name=f"{WORD}.pdf")
    shutil.rmtree(site.folder / "inbox")
    news = [f"{job['error']['code']}: job {job['id']}", "bucket inbox is missing"]

    def counts():
        text = "".join(each.get_content() for each in mail.mails)
        assert WORD not in text
        return [text.count(each) for each in news]

    eventually(lambda: all(counts()))
    later = site.api.process(b"%PDF-1.7 cut shorter")
    news.append(f"job {later['id']}")
    eventually(lambda: all(counts()))

    assert counts() == [1, 1, 1]
    assert mail.mails[0]["To"] == "admin@example.org"
    (site.folder / "inbox").mkdir()
    eventually(lambda: site.sql("SELECT problem FROM buckets_watch") == [("",)])


def verdicts(done):
    return dict(pair[::-1] for pair in re.findall(r"(?m)^(\w+) +(\w+)", done.stdout))


def test_the_doctor_passes_a_sound_service(site):
    done = site.command("doctor")

    assert done.returncode == 0, done.stdout
    assert {verdicts(done)[name] for name in ("database", "workers", "engine", "mail")} == {"ok"}


def test_the_doctor_names_every_fault(site, tmp_path):
    site.api.process(typeset(["A document that another storage lacks."]))

    done = site.command(
        "doctor",
        DOCFLOW_SECRET_KEY="another",
        DOCFLOW_STORAGE=tmp_path / "files",
        DOCFLOW_MIN_FREE_MB=2**40,
        DOCFLOW_BUCKETS=f"gone={tmp_path / 'gone'}",
        DOCFLOW_WATCH="gone?write=nonsense",
        DOCFLOW_OCR_COMMAND=tmp_path / "no-program",
        DOCFLOW_MAIL_URL=site.environment["CORENLP_HOST"].replace("http", "smtp"),  # a deaf port
    )

    failed = {name for name, verdict in verdicts(done).items() if verdict == "FAIL"}
    assert failed == {
        "secret",
        "documents",
        "watches",
        "queue",
        "disk",
        "engine",
        "buckets",
        "mail",
    }
    assert done.returncode == 1

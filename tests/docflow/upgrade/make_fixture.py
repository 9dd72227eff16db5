"""Use a released docflow as a small office would, and pack what it stored for test_upgrade.py.

    python -m tests.docflow.upgrade.make_fixture CHECKOUT_OF_THE_RELEASE ARCHIVE.tar.xz

The archive holds the data folder, a backup of it, a watched folder, and `expected.json`: the
credentials, which protect nothing else, and what that release answered. A committed archive stands
for users' data, so never make it again with later code. Add one for each release.
"""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pikepdf

from tests.faults import Gate
from tests.printing import LETTER, scan, typeset
from tests.service import Receiver, Service, eventually
from tests.textract import invoice

PDF_PASSWORD, CLERK_PASSWORD = "open sesame", "seven garden chairs"
OUTPUTS = "pdf,text,tables,forms,blocks,markdown"
TEXTS = "/api/modules/test_upper/"
ADD_CLERK = f"""
from django.contrib.auth.models import User
from docflow.dashboard import roles
roles.assign(User.objects.create_user("clerk", password="{CLERK_PASSWORD}"), roles.OPERATOR)
"""


def locked(pdf):
    buffer = io.BytesIO()
    with pikepdf.open(io.BytesIO(pdf)) as document:
        document.save(buffer, encryption=pikepdf.Encryption(user=PDF_PASSWORD, owner="owner"))
    return buffer.getvalue()


def joined(*pdfs):
    buffer, whole = io.BytesIO(), pikepdf.new()
    parts = [pikepdf.open(io.BytesIO(pdf)) for pdf in pdfs]
    for part in parts:
        whole.pages.extend(part.pages)
    whole.save(buffer)
    return buffer.getvalue()


def end_some_jobs(api, receiver):
    reference = ["Payment of INV-2024-07 is overdue.", "Größenwahn und Übermut"]
    jobs = {
        "digital": api.process(typeset(invoice, reference), name="Πρόχειρο.pdf", outputs=OUTPUTS),
        "scanned": api.process(scan(["The lighthouse keeper paid in cash."]), reference="R-17"),
        "locked": api.process(locked(typeset(["A confidential walrus"])), password=PDF_PASSWORD),
        "failed": api.process(b"%PDF-1.7 and nothing more"),
        "owed": api.process(typeset(["Tell the receiver"]), callback_url=receiver.url),
    }
    eventually(lambda: api.history(jobs["owed"])["deliveries"][0]["tries"])

    api.post(TEXTS, params={"id": "done"}, data="früh".encode()).raise_for_status()
    eventually(lambda: api.get(f"{TEXTS}done").ok)

    draft = Path("letter.pdf")
    draft.write_bytes(typeset(["Dropped before the upgrade"]))
    os.utime(draft, (1.7e9, 1.7e9))  # a whole second, which an archive keeps exactly
    draft.rename("inbox/letter.pdf")
    eventually(Path("inbox/letter_ocr.pdf").exists)
    jobs["watched"] = api.get("jobs/?reference=inbox/letter.pdf").json()["results"][0]
    return jobs


def leave_some_jobs_unfinished(api, gate):
    """The only worker waits at the gate in the end, so the later work is not begun."""
    jobs = {"stopped": api.submit(joined(scan(LETTER), typeset(gate.page)), outputs=OUTPUTS)}
    gate.wait()
    api.act(jobs["stopped"], "stop")
    jobs["half_read"] = api.submit(typeset(invoice, LETTER, gate.page, invoice), outputs=OUTPUTS)
    gate.wait(2)
    jobs["waiting"] = api.submit(typeset(LETTER, invoice), outputs=OUTPUTS, priority=-3)
    jobs["waiting_locked"] = api.submit(locked(typeset(LETTER)), password=PDF_PASSWORD)
    api.post(TEXTS, params={"id": "waiting"}, data="spät".encode()).raise_for_status()
    assert api.job(jobs["stopped"])["pages_done"] and api.job(jobs["half_read"])["pages_done"]
    return jobs


def describe(api, job):
    job = api.job(job)
    paths = ["original", *(f"results/{name}" for name in job["results"])]
    files = {path: api.get(f"jobs/{job['id']}/{path}").content for path in paths}
    return {
        "job": job,
        "attempts": api.history(job)["attempts"],
        "files": {path: hashlib.sha256(data).hexdigest() for path, data in files.items()},
    }


def fill(release):
    """Make the archive's contents in the current folder."""
    for name in ("inbox", "gate"):
        Path(name).mkdir()
    settings = {
        "PYTHONPATH": os.pathsep.join([str(release / "tests" / "faults"), str(release)]),
        "DATABASE_URL": "",
        "DOCFLOW_WORKERS": 1,
        "DOCFLOW_BUCKETS": f"inbox={Path('inbox').resolve()}",
        "DOCFLOW_WATCH": "inbox",
        "DOCFLOW_WATCH_SETTLE": 1,
    }
    with Service(Path.cwd(), **settings) as service, Receiver(status=503) as receiver:
        api = service.add_client("billing", "--bucket", "inbox")
        shell = [sys.executable, "-m", "django", "shell", "--settings=docflow.settings"]
        subprocess.run([*shell, "-c", ADD_CLERK], env=service.environment, check=True)
        jobs = end_some_jobs(api, receiver) | leave_some_jobs_unfinished(api, Gate(Path("gate")))
        deleted = api.submit(typeset(["The newest job is deleted"]))
        api.delete(f"jobs/{deleted['id']}/").raise_for_status()
        expected = {
            "deleted_id": deleted["id"],
            "clients": {"default": service.api.credentials, "billing": api.credentials},
            "staff": {"admin": service.password, "clerk": CLERK_PASSWORD},
            "pdf_password": PDF_PASSWORD,
            "webhook_id": receiver.wait().headers["webhook-id"],
            "jobs": {name: describe(api, job) for name, job in jobs.items()},
        }
        assert service.stop() == [0]
        service.command("backup", "backup").check_returncode()
    shutil.rmtree("data/run")
    Path("expected.json").write_text(json.dumps(expected, indent=1))


def main():
    release, archive = (Path(word).resolve() for word in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        fill(release)
        with tarfile.open(archive, "w:xz") as packed:
            for name in ("data", "backup", "inbox", "expected.json"):
                packed.add(name)


if __name__ == "__main__":
    main()

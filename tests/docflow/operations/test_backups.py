import argparse
import gzip
import json
import shutil
import stat
from contextlib import closing, nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder

from docflow.cli import backup
from docflow.jobs import control
from docflow.jobs.models import Job, Result, Text
from docflow.operations import backups, dumps
from tests.docflow.invoices.documents import printed
from tests.printing import typeset
from tests.service import Api, Service, eventually

pytestmark = pytest.mark.recovery

TEXT = "Größenwahn und Übermut"
NOTE = "/api/modules/test_upper/note"


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A backup of a running service, and a job that is in it."""
    with Service(tmp_path_factory.mktemp("saved"), DOCFLOW_WORKERS=1) as service:
        api, folder = service.api, service.folder / "backup"
        pdf = typeset(printed("INV-1"), [TEXT])
        job = api.process(pdf, name="Πρόχειρο 🙂.pdf", outputs="pdf,text,invoices")
        api.patch("invoices/1/", json={"version": 1, "values": {"buyer": TEXT}}).raise_for_status()
        api.post("/api/modules/test_upper/", params={"id": "note"}, data=TEXT.encode())
        eventually(lambda: api.get(NOTE).ok)
        succeed(service, "backup", folder)
        yield SimpleNamespace(folder=folder, api=api, job=job, password=service.password)


def succeed(service, command, folder):
    done = service.command(command, str(folder))
    assert done.returncode == 0, done.stderr


def stored(folder):
    return {
        line for line in (folder / backups.CHECKSUMS).read_text().splitlines() if " files/" in line
    }


def assert_restores(saved, folder, target):
    succeed(target, "restore", folder)
    api = target.api = Api(target, saved.api.credentials)
    target.start()  # which it refuses to do with another secret key

    address = f"jobs/{saved.job['id']}/"
    assert api.get(address).text == saved.api.get(address).text.replace(
        saved.api.service.url, target.url
    )
    for path in ("original", *(f"results/{name}" for name in saved.job["results"])):
        assert api.get(address + path).content == saved.api.get(address + path).content
    assert api.get("invoices/1/history/").json() == saved.api.get("invoices/1/history/").json()
    assert api.get(NOTE).text == TEXT.upper()
    assert len(api.get("search/", params={"q": "Übermut"}).json()["results"]) == 1
    assert target.log_in(password=saved.password).get(f"{target.url}/admin/jobs/").ok
    assert api.submit(typeset(["A new job"]))["id"] > saved.job["id"] + 1_000_000
    assert target.sql("SELECT id > 1000000 FROM jobs_task") == [(1,)]


def test_only_its_owner_can_read_a_backup(saved):
    assert stat.S_IMODE(saved.folder.stat().st_mode) == 0o700


def test_a_restored_service_serves_all_that_the_first_did(saved, tmp_path):
    with closing(Service(tmp_path, DOCFLOW_WORKERS=0)) as target:
        assert_restores(saved, saved.folder, target)


def test_a_backup_moves_to_mariadb_and_s3_and_is_made_from_them(saved, tmp_path, mariadb, s3):
    settings = s3.environment | {"DOCFLOW_STORAGE": f"s3://{s3.new_bucket()}/docflow"}
    with closing(Service(tmp_path / "moved", mariadb.url, DOCFLOW_WORKERS=0, **settings)) as moved:
        assert_restores(saved, saved.folder, moved)
        succeed(moved, "backup", tmp_path / "again")

    for model, name in ((Job, "file_name"), (Text, "output"), (Result, "key")):
        first, again = (
            list(dumps.column(folder / backups.DATABASE, model, name))
            for folder in (saved.folder, tmp_path / "again")
        )
        assert again[: len(first)] == first != []
    assert stored(saved.folder) < stored(tmp_path / "again")


def test_names_that_mariadb_takes_for_one_are_explained(saved, copy, tmp_path, mariadb):
    users = copy / backups.DATABASE / "auth_user.jsonl.gz"
    admin = json.loads(gzip.decompress(users.read_bytes()))
    twins = [admin, admin | {"id": 2, "username": "Admin"}]
    users.write_bytes(gzip.compress("".join(f"{json.dumps(row)}\n" for row in twins).encode()))
    manifest = json.loads((copy / backups.MANIFEST).read_text())
    (copy / backups.MANIFEST).unlink()
    manifest["checksums"] = backups._write_checksums(copy)
    (copy / backups.MANIFEST).write_text(json.dumps(manifest))

    with closing(Service(tmp_path, mariadb.url)) as target:
        (line,) = target.command("restore", str(copy)).stderr.splitlines()

        assert "'Admin'" in line and "Rename one" in line
        assert target.sql("SELECT * FROM accounts_client") == []


@pytest.fixture
def unused(owner):
    owner.delete()
    Path(default_storage.location).mkdir()


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved.folder, tmp_path / "copy")


def test_a_database_in_use_is_never_overwritten(saved, owner):
    with pytest.raises(backups.BackupError, match="only into an empty database"):
        backups.restore(saved.folder)


def test_a_damaged_or_unfinished_backup_restores_nothing(copy, unused):
    next(path for path in (copy / "files").rglob("*") if path.is_file()).write_text("rotten")
    with pytest.raises(backups.BackupError, match="damaged"):
        backups.restore(copy)

    (copy / backups.CHECKSUMS).write_text("")
    with pytest.raises(backups.BackupError, match="damaged"):
        backups.restore(copy)

    (copy / backups.MANIFEST).unlink()
    with pytest.raises(backups.BackupError, match="not a finished backup"):
        backups.restore(copy)
    assert not default_storage.exists("jobs")


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (lambda names: [*names, "jobs.0999_later"], "from a later docflow"),
        (lambda names: names[:-1], "already has later tables"),
    ],
)
def test_a_backup_that_does_not_fit_the_tables_restores_nothing(copy, unused, change, refusal):
    manifest = json.loads((copy / backups.MANIFEST).read_text())
    manifest["migrations"] = change(manifest["migrations"])
    (copy / backups.MANIFEST).write_text(json.dumps(manifest))

    with pytest.raises(backups.BackupError, match=refusal):
        backups.restore(copy)
    assert not default_storage.exists("jobs")


@pytest.mark.django_db(transaction=True)
def test_a_backup_reports_an_original_that_has_changed(submit, tmp_path, monkeypatch, capsys):
    _, harmed = submit(b"%PDF- one"), submit(b"%PDF- two")
    Path(default_storage.path(harmed.document.key)).write_bytes(b"%PDF- tw0")
    monkeypatch.setattr(backup, "configured", lambda migrate: nullcontext())

    assert backup.run(argparse.Namespace(folder=tmp_path / "backup")) == 1

    manifest = json.loads((tmp_path / "backup" / backups.MANIFEST).read_text())
    assert (manifest["damaged"], manifest["missing"]) == ([harmed.document.key], [])
    assert harmed.document.key in capsys.readouterr().err


def test_a_backup_needs_its_own_secret_key(saved, unused, monkeypatch):
    monkeypatch.setenv("DOCFLOW_SECRET_KEY", "another")

    with pytest.raises(backups.BackupError, match="DOCFLOW_SECRET_KEY"):
        backups.restore(saved.folder)


def test_an_earlier_backup_is_never_overwritten(saved, owner):
    with pytest.raises(backups.BackupError, match="not empty"):
        backups.back_up(saved.folder)


def test_wrong_settings_do_not_pass_for_an_empty_backup(db, tmp_path):
    with pytest.raises(backups.BackupError, match="nothing to back up"):
        backups.back_up(tmp_path)


def test_a_backup_refuses_the_tables_of_another_version(owner, tmp_path):
    MigrationRecorder.Migration.objects.create(app="jobs", name="0999_later")

    with pytest.raises(backups.BackupError, match="another docflow"):
        backups.back_up(tmp_path / "backup")


@pytest.mark.django_db(transaction=True)
def test_a_job_deleted_during_a_backup_is_told_from_a_lost_file(submit, tmp_path, monkeypatch):
    deleted, harmed = submit(b"%PDF- one"), submit(b"%PDF- two")
    default_storage.delete(harmed.document.key)
    dump = dumps.dump
    monkeypatch.setattr(dumps, "dump", lambda folder: (dump(folder), control.delete(deleted.pk)))

    manifest = backups.back_up(tmp_path / "backup")

    assert (manifest.deleted_meanwhile, manifest.missing) == ([deleted.pk], [harmed.document.key])

    control.delete(harmed.pk)
    harmed.client.delete()
    backups.restore(tmp_path / "backup")
    assert list(Job.objects.all()) == [harmed]

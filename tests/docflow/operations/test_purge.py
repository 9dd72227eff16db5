import os
import time

import pytest
from django.db import connection

from docflow.jobs import control
from docflow.operations import purge
from docflow.search import index


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite's index is purged")
@pytest.mark.django_db(transaction=True)
def test_a_deleted_jobs_words_leave_an_index_that_takes_many_steps(submit, monkeypatch):
    monkeypatch.setattr(purge, "PAGES_IN_A_STEP", 1)
    kept, deleted = submit(), submit()
    numbers = " ".join(map(str, range(3000)))
    for page in range(1, 4):
        index.add([index.entry(kept.pk, kept.client_id, page, f"{numbers} yellowhammer")])
        index.add([index.entry(deleted.pk, kept.client_id, page, f"{numbers} zebrafinch")])
    control.delete(deleted.pk)

    purge.IndexPurge().run_if_due()

    with connection.cursor() as cursor:
        blocks = b"".join(row[0] for row in cursor.execute("SELECT block FROM search_tokens_data"))
    assert b"ellowhammer" in blocks
    assert b"ebrafinch" not in blocks


def test_only_the_scratch_files_of_hosts_that_are_long_gone_are_removed(settings, tmp_path):
    settings.RUN_DIR = tmp_path / "ours"
    for host, hours in (("ours", 99), ("running", 1), ("gone", 25)):
        (tmp_path / host / "cache").mkdir(parents=True)
        os.utime(tmp_path / host, (time.time() - hours * 3600,) * 2)

    purge.remove_abandoned_run_folders()

    assert {path.parent.name for path in tmp_path.glob("*/cache")} == {"ours", "running"}

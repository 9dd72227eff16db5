"""The database goes away, or is held by a process that has frozen."""

import os
import time

import pytest

from benchmarks import faults as fault_run
from tests import faults
from tests.mariadb import MariaDB
from tests.printing import LETTER, typeset
from tests.service import Service

pytestmark = pytest.mark.recovery


def test_the_short_fault_run_loses_nothing(tmp_path):
    database = os.environ.get("TEST_DATABASE", "sqlite")
    report = fault_run.run(tmp_path, database, count=24, seed=3, gap=0.6, lease=2)

    assert report.problems == []
    assert len(report.faults) >= 10


def test_an_outage_longer_than_the_lease_costs_no_attempt(tmp_path, gate):
    settings = {"DOCFLOW_WORKERS": 1, "DOCFLOW_LEASE": 3} | faults.SETTINGS
    with MariaDB(tmp_path / "db") as server, Service(tmp_path, server.url, **settings) as service:
        job = service.api.submit(gate.document)
        gate.wait()

        server.kill()
        assert service.api.upload(typeset(LETTER)).status_code == 503
        time.sleep(3)
        server.start()
        time.sleep(1.2)  # a sweep
        gate.open()

        job = service.api.wait(job)
        assert (job["status"], job["attempts"], len(gate.arrivals)) == ("done", 1, 1)


def test_a_worker_frozen_inside_a_transaction_loses_its_task_and_blocks_nobody(tmp_path):
    mark = tmp_path / "freeze"
    mark.touch()
    settings = {
        "PYTHONPATH": faults.SETTINGS["PYTHONPATH"],
        "FREEZE_ONCE": mark,
        "DOCFLOW_LEASE": 3,
    }
    with Service(tmp_path, **settings) as service:
        job = service.api.process(typeset(LETTER), outputs="text")

        assert not mark.exists()
        assert job["status"] == "done"
        attempts = service.api.history(job)["attempts"]
        assert [one["error_code"] for one in attempts] == ["worker_lost", ""]
        assert "No worker has given a sign of life" not in service.output

"""The storage or the disk fails, or loses a file. Only a file's own faults cost attempts."""

import hashlib

import pytest

from tests import faults
from tests.disks import SmallDisk, unmounted
from tests.printing import LETTER, typeset
from tests.s3 import S3Proxy
from tests.service import Service, eventually

pytestmark = pytest.mark.recovery

SETTINGS = {"DOCFLOW_WORKERS": 1, "PYTHONPATH": faults.SETTINGS["PYTHONPATH"]}
OPERATOR = {"Authorization": "Bearer figures"}


def health(service):
    return service.api.get("/healthz").json()["status"]


def check_outage_costs_nothing(service, gate, outage, status="storage_unavailable"):
    api = service.api
    book = api.submit(typeset(gate.page, *[LETTER] * 19), outputs="text")
    gate.wait()
    jobs = [book, *(api.submit(typeset([f"Letter {number}"])) for number in range(3))]
    with outage:
        gate.open()
        eventually(lambda: "storage_unavailable" in str(api.history(book)))
        assert health(service) == status
        assert api.upload(typeset(LETTER)).status_code == 503
        assert "docflow_machines_paused 1" in api.get("/metrics", headers=OPERATOR).text

    for job in map(api.wait, jobs):
        assert (job["status"], job["attempts"], job["warnings"]) == ("done", 1, [])
    assert api.result(book, "text.txt").decode().count(LETTER[0]) == 19
    eventually(lambda: health(service) == "ok")


def test_an_s3_store_that_answers_503_costs_no_attempt(tmp_path, s3, gate):
    with S3Proxy(s3) as proxy:
        settings = SETTINGS | proxy.environment | {"DOCFLOW_STORAGE": f"s3://{s3.new_bucket()}"}
        settings |= {"DOCFLOW_ATTEMPTS": 1, "DOCFLOW_METRICS_TOKEN": "figures"}
        with Service(tmp_path, **settings) as service:
            check_outage_costs_nothing(service, gate, proxy.unavailable())


class TestOnAFolder:
    @pytest.fixture(scope="class")
    @classmethod
    def disk(cls, tmp_path_factory):
        with SmallDisk(tmp_path_factory.mktemp("storage") / "disk", megabytes=1024) as disk:
            yield disk

    @pytest.fixture(scope="class")
    @classmethod
    def lone(cls, disk):
        settings = {"DOCFLOW_STORAGE": disk.folder / "files", "DOCFLOW_METRICS_TOKEN": "figures"}
        with Service(disk.folder.parent, **settings, **SETTINGS) as service:
            yield service

    def test_a_read_only_storage_costs_no_attempt(self, lone, disk, gate):
        check_outage_costs_nothing(lone, gate, disk.read_only())

    def test_a_share_that_is_unmounted_costs_no_attempt(self, lone, disk, gate):
        check_outage_costs_nothing(lone, gate, unmounted(disk.folder / "files"))

    def test_a_full_storage_costs_no_attempt(self, lone, disk, gate):
        check_outage_costs_nothing(lone, gate, disk.full(), "disk_full")

    @pytest.mark.parametrize("harm", ["replaced", "removed"])
    def test_a_lost_original_is_never_read_and_a_new_upload_repairs_it(self, lone, disk, harm):
        api, pdf = lone.api, typeset([f"The original that is {harm}"])
        api.process(typeset(LETTER))  # so that the storage is seen to be there
        first = api.process(pdf, outputs="text")
        (stored,) = disk.folder.glob(f"files/documents/*/{hashlib.sha256(pdf).hexdigest()}.*")
        stored.unlink()
        if harm == "replaced":
            stored.write_bytes(typeset(["Somebody else's letter"]))

        failed = api.wait(api.act(first, "resubmit"))
        assert (failed["status"], failed["error"]["code"]) == ("failed", "stored_file_lost")
        assert str(disk.folder) not in failed["error"]["message"]
        if harm == "replaced":
            assert f"damaged, as of job(s) {first['id']}." in lone.command("doctor").stdout

        again = api.process(pdf, outputs="text")
        assert api.result(again, "text.txt") == api.result(first, "text.txt")
        assert api.get(f"jobs/{first['id']}/original").content == pdf
        assert not stored.exists()


def test_a_job_can_be_deleted_when_sqlites_own_disk_is_full(tmp_path):
    settings = {"DATABASE_URL": "", "DOCFLOW_WORKERS": 0, "DOCFLOW_MIN_FREE_MB": 100}
    with (
        SmallDisk(tmp_path / "data", megabytes=256) as disk,
        Service(tmp_path, **settings) as service,
    ):
        job = service.api.submit(typeset(LETTER))
        eventually(lambda: [one for one in disk.folder.glob("run/*/ballast") if one.stat().st_size])

        with disk.full():
            eventually(lambda: service.api.delete(job["url"]).status_code == 204, seconds=20)
            assert health(service) == "disk_full"
            assert service.api.upload(typeset(LETTER)).status_code == 503

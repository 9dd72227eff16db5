"""S3 stores that keep versions, lock objects or demand encryption."""

import io

import pytest
from django.core.files.storage import default_storage

from docflow.buckets.bucket import UnreadableObject
from docflow.buckets.s3 import S3Bucket, S3Error
from docflow.core.storage import store
from docflow.jobs import control, orphans
from docflow.jobs.models import Orphan
from docflow.operations import alerts, doctor
from tests.s3 import S3Proxy


@pytest.fixture
def proxy(s3, monkeypatch):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    with S3Proxy(s3) as running:
        yield running


@pytest.fixture
def versioned(s3, proxy, owner, settings):
    bucket = s3.new_bucket()
    s3.client.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    url = f"s3://{bucket}/docflow?endpoint={proxy.url}"
    storage = {"BACKEND": "docflow.core.storage.CachedS3", "OPTIONS": {"url": url}}
    settings.STORAGES = settings.STORAGES | {"default": storage}

    def keys():
        listing = s3.client.list_object_versions(Bucket=bucket)
        versions = listing.get("Versions", []) + listing.get("DeleteMarkers", [])
        return {one["Key"].removeprefix("docflow/") for one in versions}

    return keys


def delete(job):
    control.delete(job.pk)
    orphans.clear_due()


def test_deleting_a_job_removes_every_version_of_its_files_and_no_others(versioned, submit):
    job, other = submit(), submit(b"%PDF-other")
    kept = store({f"{job.folder}0/result": b"another job's"})
    for content in (b"first", b"second"):
        store({f"{job.folder}/result": content, f"{job.folder}/picture": content})
    default_storage.delete(f"{job.folder}/picture")

    delete(job)

    assert versioned() == {other.document.key, *kept}


def test_versions_that_may_not_be_deleted_are_reported_until_they_are_gone(
    versioned, proxy, submit, client
):
    job = submit()
    store({f"{job.folder}/result": b"secret"})
    with proxy.refusing(lambda request: "versionId" in request.path and (403, "AccessDenied")):
        delete(job)

    assert "s3:DeleteObjectVersion" in alerts.current()["versions"]
    assert client.get("/healthz").json()["warning"] == "deleted_versions_kept"
    for pattern in Orphan.objects.values_list("pattern", flat=True):
        orphans.clear(pattern)
    assert (versioned(), alerts.current()) == (set(), {})


def test_a_write_carries_the_checksum_that_object_lock_demands(s3, proxy):
    name = s3.new_bucket(ObjectLockEnabledForBucket=True)
    proxy.refuse = lambda request: not request.headers["Content-MD5"] and (400, "InvalidRequest")

    S3Bucket("locked", f"s3://{name}?endpoint={proxy.url}").write("a.pdf", io.BytesIO(b"%PDF-"))

    assert s3.read(name, "a.pdf") == b"%PDF-"


def test_a_kms_key_is_named_in_writes(s3, proxy):
    seen = []
    proxy.refuse = lambda request: seen.append(request.headers) or (403, "AccessDenied")

    with pytest.raises(S3Error):
        S3Bucket("secret", f"s3://b?endpoint={proxy.url}&kms_key=alias/k").write("a", io.BytesIO())

    assert seen[0]["x-amz-server-side-encryption"] == "aws:kms"
    assert seen[0]["x-amz-server-side-encryption-aws-kms-key-id"] == "alias/k"


@pytest.mark.parametrize(
    ("code", "error"), [("ExpiredToken", S3Error), ("KeyTooLongError", UnreadableObject)]
)
def test_a_400_is_blamed_on_the_key_only_if_the_store_does_so(proxy, code, error):
    proxy.refuse = lambda request: (400, code)
    with pytest.raises(error):
        S3Bucket("inbox", f"s3://b?endpoint={proxy.url}").stat("a.pdf")


def test_doctor_tries_a_write_to_each_bucket(s3, proxy, settings):
    name = s3.new_bucket()
    settings.BUCKETS = [f"inbox=s3://{name}?endpoint={proxy.url}"]

    assert doctor._run(doctor._buckets).verdict == doctor.OK
    assert s3.keys(name) == []
    with proxy.read_only():
        assert "inbox can be read, but takes no results" in doctor._run(doctor._buckets).text

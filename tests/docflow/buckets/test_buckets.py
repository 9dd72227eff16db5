"""What a bucket promises, as a folder and in S3."""

import errno
import io
import os

import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given, settings
from hypothesis import strategies as st

from docflow.accounts import grants
from docflow.buckets import keys
from docflow.buckets.folder import FolderBucket
from docflow.buckets.s3 import S3Bucket
from docflow.core.errors import NotAllowed
from docflow.jobs import submission
from docflow.pipeline.options import Options
from ocr import DocumentError


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bucket").mkdir()
    return FolderBucket("scans", tmp_path / "bucket")


@pytest.fixture
def in_s3(s3_settings):
    return S3Bucket("scans", f"s3://{s3_settings.new_bucket()}/some/prefix")


@pytest.fixture(params=["folder", "in_s3"])
def bucket(request):
    return request.getfixturevalue(request.param)


def put(bucket, key, data=b"content"):
    bucket.write(key, io.BytesIO(data))
    return bucket.stat(key)


def refusal(action, *arguments):
    with pytest.raises((DocumentError, NotAllowed)) as caught:
        action(*arguments)
    return caught.value.code


def read(bucket, key, version_id=""):
    with bucket.fetch(key, version_id) as fetched:
        return fetched.file.read()


def test_a_file_is_the_same_entry_listed_asked_for_and_fetched(bucket):
    key = "in/März + 100% <счёт>.pdf"
    entry = put(bucket, key)
    put(bucket, "inner/other.pdf")
    with bucket.fetch(key) as fetched:
        assert (fetched.entry, fetched.file.read()) == (entry, b"content")
        assert fetched.file.name == "März + 100% <счёт>.pdf"
    assert list(bucket.entries("in")) == [entry]
    assert len(list(bucket.entries())) == 2


def test_new_content_of_the_same_size_is_a_new_version(bucket):
    first = put(bucket, "a.pdf", b"one")
    assert put(bucket, "a.pdf", b"two").version != first.version


def test_missing_and_empty_files_are_named_as_such(bucket):
    put(bucket, "in/empty.pdf", b"")
    assert refusal(read, bucket, "in/empty.pdf") == "empty_file"
    assert refusal(read, bucket, "in/absent.pdf") == "no_such_object"
    assert refusal(read, bucket, "in") == "no_such_object"


def test_a_key_cannot_climb_out(bucket):
    for key in ("../a.pdf", "in/../../a.pdf", "./a.pdf", "", "in/", "a\0.pdf", "x/" * 600 + "a"):
        assert refusal(read, bucket, key) == refusal(put, bucket, key) == "invalid_key"


def test_a_move_leaves_a_file_that_was_replaced_meanwhile(bucket):
    first = put(bucket, "a.pdf")
    second = put(bucket, "a.pdf", b"the next scan")
    bucket.move(first, "done/a.pdf")
    assert [entry.key for entry in bucket.entries()] == ["a.pdf"]
    for _ in range(2):
        bucket.move(second, "done/a.pdf")
    assert [entry.key for entry in bucket.entries()] == ["done/a.pdf"]
    assert read(bucket, "done/a.pdf") == b"the next scan"


def test_a_file_is_moved_to_another_volume_by_copying(folder, monkeypatch):
    def rename(old, new, rename=os.rename, **folders):
        if old == "a.pdf":
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(old, new, **folders)

    monkeypatch.setattr(os, "rename", rename)
    folder.move(put(folder, "a.pdf"), "done/a.pdf")
    assert (folder.stat("a.pdf"), read(folder, "done/a.pdf")) == (None, b"content")


def test_an_earlier_version_can_be_fetched_from_s3_but_not_from_a_folder(in_s3, folder, s3):
    place = {"Bucket": in_s3.real_name}
    s3.client.put_bucket_versioning(**place, VersioningConfiguration={"Status": "Enabled"})
    first = s3.client.put_object(**place, Key="some/prefix/a.pdf", Body=b"first")["VersionId"]
    for bucket in (in_s3, folder):
        put(bucket, "a.pdf", b"second")
    assert read(in_s3, "a.pdf", first) == b"first"
    assert refusal(read, folder, "a.pdf", first) == "unreadable_object"


def test_a_listing_goes_on_past_its_first_page(in_s3):
    def in_twos(params, **_):
        params["MaxKeys"] = 2

    written = {put(in_s3, f"{number} é.pdf") for number in range(5)}
    events, event = in_s3._client.meta.events, "provide-client-params.s3.ListObjectsV2"
    events.register(event, in_twos)
    try:
        assert set(in_s3.entries()) == written
    finally:
        events.unregister(event, in_twos)


def test_a_link_cannot_lead_out_of_a_folder(folder, tmp_path):
    (tmp_path / "private.pdf").write_bytes(b"private")
    (folder.root / "file.pdf").symlink_to(tmp_path / "private.pdf")
    (folder.root / "up").symlink_to(tmp_path)
    for key in ("file.pdf", "up/private.pdf", "up/new.pdf", str(tmp_path / "private.pdf")):
        assert refusal(read, folder, key) == refusal(put, folder, key) == "invalid_key"
    assert list(folder.entries()) == []
    assert (tmp_path / "private.pdf").read_bytes() == b"private"


def test_a_link_inside_the_folder_is_followed(folder):
    put(folder, "2031/a.pdf")
    (folder.root / "latest").symlink_to("2031")
    assert read(folder, "latest/a.pdf") == b"content"


def test_a_pipe_is_no_file(folder):
    os.mkfifo(folder.root / "pipe.pdf")
    assert refusal(read, folder, "pipe.pdf") == "no_such_object"


def test_a_missing_folder_is_an_outage_and_is_not_made_again(folder):
    folder.root.rmdir()
    for action in (lambda: put(folder, "a"), lambda: folder.stat("a"), lambda: [*folder.entries()]):
        with pytest.raises(OSError, match="is missing"):
            action()
    assert not folder.root.exists()


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.binary(max_size=3) | st.just("\U0010fee9".encode())).map(b"".join))
def test_every_name_on_a_disk_has_a_key_of_valid_text(name):
    key = keys.from_path(os.fsdecode(name))
    assert os.fsencode(keys.to_path(key.encode().decode())) == name


def test_a_client_may_submit_only_from_its_own_buckets(owner, folder, settings):
    settings.BUCKETS = [f"scans={folder.root}"]
    put(folder, "in/a.pdf")
    job_request = submission.JobRequest("api", Options())
    for name in ("scans", "unknown"):
        code = refusal(submission.submit_object, owner, name, "in/a.pdf", job_request)
        assert code == "bucket_not_granted"
    owner.buckets = ["scans"]
    assert submission.submit_object(owner, "scans", "in/a.pdf", job_request).file_name == "a.pdf"


@pytest.mark.parametrize(
    ("items", "fault"),
    [
        (["scans"], "takes name="),
        (["a=ftp://host"], "takes name="),
        (["a=/one", "a=/two"], "twice"),
        (["a=s3://bucket?colour=red"], "must be like"),
        (["a=s3://bucket?endpoint=minio:9000"], "must be like"),
        (["all=/"], "docflow's own data"),
        (["all=s3://own"], "docflow's own data"),
    ],
)
def test_a_faulty_setting_is_explained(settings, items, fault):
    settings.BUCKETS = items
    storage = {"BACKEND": "docflow.core.storage.CachedS3", "OPTIONS": {"url": "s3://own/files"}}
    settings.STORAGES = settings.STORAGES | {"default": storage}
    with pytest.raises(ImproperlyConfigured, match=fault):
        grants.configured()

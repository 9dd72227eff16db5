"""S3 as docflow's own storage."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest
from django.core.files.base import ContentFile

from docflow.core.storage import CachedS3


@pytest.fixture
def machines(s3_settings, settings, tmp_path):
    url, storages = f"s3://{s3_settings.new_bucket()}/files", []
    for name in ("one", "two"):
        settings.RUN_DIR = tmp_path / name
        storages.append(CachedS3(url))
    return storages


def test_a_machine_fetches_a_file_once_however_many_workers_want_it(machines):
    one, two = machines
    key = one.save("documents/a", ContentFile(b"content"))
    with (
        mock.patch.object(two.bucket, "download", wraps=two.bucket.download) as download,
        ThreadPoolExecutor(8) as workers,
    ):
        (path,) = set(workers.map(two.path, [key] * 8))
    assert (Path(path).read_bytes(), download.call_count) == (b"content", 1)


def test_the_least_recently_used_copies_go_but_none_that_may_be_in_use(machines, settings):
    storage, _ = machines
    paths = []
    for age in (3000, 2000, 1000, 10, 0):
        paths.append(Path(storage.path(storage.save(f"file-{age}", ContentFile(bytes(100))))))
        os.utime(paths[-1], (time.time() - age,) * 2)
    storage.path("file-3000")
    for limit, kept in ((400, [1, 0, 1, 1, 1]), (0, [1, 0, 0, 1, 1])):
        settings.CACHE_BYTES = limit
        storage.trim()
        assert [path.exists() for path in paths] == kept
    with storage.open("file-2000") as file:
        assert file.read() == bytes(100)


def test_a_deleted_file_is_missing_as_on_a_disk(machines):
    storage, _ = machines
    storage.delete(storage.save("a", ContentFile(b"content")))
    with pytest.raises(FileNotFoundError):
        storage.open("a")
    assert list(storage.copies.iterdir()) == []

import errno
import os
import resource
from unittest import mock

import pytest
from django.core.files.storage import default_storage

from docflow.core.storage import store

CONTENT = bytes(50_000)


@pytest.fixture
def on_another_disk(owner, tmp_path):
    path = tmp_path / "scratch"
    path.write_bytes(CONTENT)
    with mock.patch.object(os, "rename", side_effect=OSError(errno.EXDEV, "Another disk")):
        yield path


def test_a_file_on_another_disk_is_copied(on_another_disk):
    with default_storage.open(*store({"jobs/result": on_another_disk})) as stored:
        assert stored.read() == CONTENT


def test_a_file_whose_end_does_not_fit_on_the_disk_is_not_taken_for_stored(on_another_disk):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(CONTENT) - 1, limits[1]))
    try:
        with pytest.raises(OSError):
            store({"jobs/result": on_another_disk})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

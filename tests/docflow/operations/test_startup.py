from unittest import mock

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import default_storage

from docflow.jobs import control, originals
from docflow.jobs.models import Document
from docflow.operations import startup


def test_workers_do_not_start_on_a_storage_that_lacks_the_documents(submit, settings, caplog):
    settings.WORKERS = 1
    startup.check()
    older, newer = submit(b"%PDF- one"), submit(b"%PDF- two")

    default_storage.delete(newer.document.key)
    startup.check()  # one lost file is no reason

    default_storage.delete(older.document.key)
    with pytest.raises(ImproperlyConfigured, match="DOCFLOW_STORAGE"):
        startup.check()

    settings.WORKERS = 0
    startup.check()
    assert "DOCFLOW_STORAGE" in caplog.text


def test_settings_that_name_an_unusable_client_are_reported(owner, settings):
    settings.OPEN_NETWORKS = [("10.0.0.0/8", "owner"), ("10.0.0.0/24", "Dashboard")]
    settings.NLPIPE_GUEST = "nobody"

    for_staff, unknown = startup.unknown_clients()

    assert for_staff.startswith("DOCFLOW_OPEN_NETWORKS names Dashboard, which is kept for staff")
    assert unknown.startswith("DOCFLOW_NLPIPE_GUEST names no such client")


def test_documents_deleted_during_the_check_do_not_look_like_a_lost_mount(submit, monkeypatch):
    job = submit()

    def exists_after_deletion(key):
        control.delete(job.pk)
        return False

    monkeypatch.setattr(originals, "default_storage", mock.Mock(exists=exists_after_deletion))
    originals.check_mounted()
    assert not Document.objects.exists()

import pytest
from django.core.files.storage import default_storage

from docflow.operations import startup


def test_workers_do_not_start_on_a_storage_that_lacks_the_documents(submit, settings, caplog):
    settings.WORKERS = 1
    startup.check()
    older, newer = submit(b"%PDF- one"), submit(b"%PDF- two")

    default_storage.delete(newer.document.key)
    startup.check()  # one lost file is no reason

    default_storage.delete(older.document.key)
    with pytest.raises(startup.WrongStorage, match="DOCFLOW_STORAGE"):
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

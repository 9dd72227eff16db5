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

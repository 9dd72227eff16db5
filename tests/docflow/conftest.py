"""Django for the tests that run in this process, and real services for the others."""

import atexit
import os
import shutil
import tempfile
from unittest import mock

import django
import pytest
from django.core.files.base import ContentFile

from tests import faults
from tests.s3 import S3Server
from tests.service import Receiver, Service

DATA_DIR = tempfile.mkdtemp(prefix="docflow-tests-")
atexit.register(shutil.rmtree, DATA_DIR, ignore_errors=True)
with mock.patch.dict(
    os.environ,
    DJANGO_SETTINGS_MODULE="docflow.settings",
    DOCFLOW_DATA_DIR=DATA_DIR,
    DOCFLOW_STORAGE="",
    DOCFLOW_CALLBACK_ALLOW="127.0.0.1",
):
    if not os.environ.get("DATABASE_URL", "").startswith("mysql:"):
        os.environ.pop("DATABASE_URL", None)
    django.setup()


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Shared, with default settings. Tests must leave no job running in it."""
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture
def api(service):
    return service.api


@pytest.fixture(scope="session")
def faulty(tmp_path_factory):
    """Shared. Its engine and its OCR command fail as tests/faults tells them to."""
    with Service(tmp_path_factory.mktemp("faulty"), DOCFLOW_LEASE=3, **faults.SETTINGS) as running:
        yield running


@pytest.fixture(scope="session", autouse=True)
def launched_s3(request, tmp_path_factory):
    """If any test needs the S3 server, it warms up while the tests before that one run."""
    if not shutil.which("weed") or not any("s3" in t.fixturenames for t in request.session.items):
        yield None
        return
    server = S3Server(tmp_path_factory.mktemp("s3"))
    server.launch()
    yield server
    server.__exit__()


@pytest.fixture(scope="session")
def s3(launched_s3, tmp_path_factory):
    """Shared. Each test makes buckets of its own."""
    with launched_s3 or S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def gate(tmp_path_factory):
    gate = faults.Gate(tmp_path_factory.mktemp("gate"))
    yield gate
    gate.open()


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


@pytest.fixture
def owner(db, settings, tmp_path):
    """A client in this process's database, with storage of its own."""
    from docflow.accounts.clients import Credentials, add_client

    folder = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": folder}
    return add_client("owner", Credentials())


@pytest.fixture
def submit(owner):
    """Queue a job in this process's database, where no worker will take it."""
    from docflow.jobs import submission
    from docflow.pipeline.options import Options

    def submit(data=b"%PDF-", password="", **job_request):
        details = {"origin": "http://localhost"}
        job_request = submission.JobRequest(
            "api", Options(password=password), details=details, **job_request
        )
        return submission.submit(owner, ContentFile(data, "letter.pdf"), job_request)

    return submit

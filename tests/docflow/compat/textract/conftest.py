"""One service for all these tests, with folders and an S3 store as buckets, and two topics."""

import secrets
import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from botocore.exceptions import ClientError

from tests import faults
from tests.service import Receiver, Service
from tests.textract import ISOLATION, REGION, connect

TOPIC = f"arn:aws:sns:{REGION}:123456789012:"
DUMMY_KEYS = {"access_key": "dummy", "secret_key": "dummy"}
FOLDERS = ("scans", "results", "private")


@pytest.fixture(scope="session")
def sns_url():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture(scope="session")
def site(request, tmp_path_factory, sns_url):
    root = tmp_path_factory.mktemp("textract")
    folders = {name: root / name for name in FOLDERS}
    for folder in folders.values():
        folder.mkdir()
    buckets = dict(folders)
    aws = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy"}
    store = None
    if shutil.which("weed"):  # the tests that need it ask for `s3`, and the others run without
        s3 = request.getfixturevalue("s3")
        store, aws = s3.new_bucket(), s3.environment
        buckets[store] = f"s3://{store}"
    with ExitStack() as stack:
        subscriber = stack.enter_context(Receiver())
        service = Service(
            root / "service",
            DOCFLOW_WORKERS=1,
            DOCFLOW_ATTEMPTS=1,
            DOCFLOW_RETRY_INTERVAL=1,
            DOCFLOW_CALLBACK_ALLOW="",
            DOCFLOW_BUCKETS=",".join(f"{name}={place}" for name, place in buckets.items()),
            DOCFLOW_TOPICS=f"{TOPIC}real=sns,{TOPIC}mapped={subscriber.url}",
            PYTHONPATH=faults.SETTINGS["PYTHONPATH"],
            AWS_ENDPOINT_URL_SNS=sns_url,
            **aws | ISOLATION,
        )
        stack.enter_context(service)
        grants = [f"--bucket={name}" for name in buckets if name != "private"]
        api = service.add_client("billing", *grants, *_adopted(aws))
        yield SimpleNamespace(
            service=service, api=api, subscriber=subscriber, store=store, topic=TOPIC, **folders
        )


def _adopted(aws):
    """textractor signs its calls to S3 and to Textract with one key pair."""
    return "--access-key", aws["AWS_ACCESS_KEY_ID"], "--secret-key", aws["AWS_SECRET_ACCESS_KEY"]


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    for name, value in ISOLATION.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def textract(site):
    return connect(site.service.url, site.api.credentials)


@pytest.fixture(scope="session")
def other_client(site):
    """Another client, which has the same bucket."""
    return connect(site.service.url, site.service.add_client("other", "--bucket=scans").credentials)


@pytest.fixture
def aws(sns_url):
    return lambda service: connect(sns_url, DUMMY_KEYS, service)


@pytest.fixture
def put(site):
    """Store a document in a granted bucket, and say where."""

    def put(data, name=None):
        name = name or f"{secrets.token_hex(4)}.pdf"
        (site.scans / name).write_bytes(data)
        return {"S3Object": {"Bucket": "scans", "Name": name}}

    return put


@pytest.fixture
def error_of():
    """The error's name and message, for a call that has to fail."""

    def error_of(operation, **parameters):
        with pytest.raises(ClientError) as caught:
            operation(**parameters)
        return caught.value.response["Error"]["Code"], caught.value.response["Error"]["Message"]

    return error_of

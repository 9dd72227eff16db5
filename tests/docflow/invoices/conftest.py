import itertools

import msgspec
import pytest
from django.core.files.base import ContentFile
from django.test import Client

from analysis.invoices.record import Invoices
from docflow.accounts import clients
from docflow.core.storage import store
from docflow.jobs import queue, submission
from docflow.jobs.models import Result
from docflow.pipeline.options import Options
from tests.docflow.dashboard.conftest import staff

__all__ = ["staff"]


@pytest.fixture
def finish():
    """End the job that waits, as a worker does that has found these records in its file."""

    def finish(*records, task=None):
        task = task or queue.claim("worker")
        files = {"invoices.json": msgspec.json.encode(Invoices(records)), "invoices.xlsx": b"read"}
        keys = store({task.key_prefix + name: data for name, data in files.items()})
        results = [
            Result(job=task.job, name=name, key=key, size=len(data))
            for (name, data), key in zip(files.items(), keys, strict=True)
        ]
        assert queue.record(task, queue.Progress(page_count=len(records), results=results))
        return list(task.job.invoices.order_by("id"))

    return finish


@pytest.fixture
def send(owner):
    """Queue a job for a new file."""
    numbers = itertools.count()

    def send(client=owner, data=None, protocol="api", name="scan.pdf", **more):
        file = ContentFile(data or f"%PDF-{next(numbers)}".encode(), name)
        more.setdefault("details", {"origin": "http://localhost"})
        request = submission.JobRequest(protocol, Options(outputs=("invoices",)), **more)
        return submission.submit(client, file, request)

    return send


@pytest.fixture
def receive(send, finish):
    """Gives the stored invoice of a new job."""

    def receive(record, **job):
        send(**job)
        return finish(record)[0]

    return receive


def calling_as(client):
    headers = {"Authorization": f"Bearer {clients.rotate_token(client)}"}
    return Client(headers=headers)


@pytest.fixture
def caller(owner):
    return calling_as(owner)


@pytest.fixture
def stranger(db):
    return clients.add_client("stranger", clients.Credentials())

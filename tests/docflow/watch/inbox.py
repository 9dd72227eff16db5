"""A watched folder in this process, on a clock that the tests move."""

from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from docflow.accounts import grants
from docflow.compat.enhancer.tracking import submit_fetched
from docflow.deliveries import outbox
from docflow.deliveries.models import Delivery
from docflow.jobs import queue
from docflow.jobs.models import Job, Result
from docflow.watch import configuration, discovery, readiness, watcher
from docflow.watch.scope import Scope
from tests.printing import LETTER, typeset

PDF, OTHER_PDF = typeset(LETTER), typeset(["Another letter"])


class Inbox:
    """A watched folder with its threads, and time that passes only when told to."""

    def __init__(self, root, settings):
        self.root, self.settings, self.now = root, settings, 0.0
        settings.BUCKETS = [f"inbox={root}"]
        root.mkdir()

    def watch(self, *items):
        self.settings.WATCHES = list(items)
        configuration.apply_setting()
        rows = configuration.current()
        self.threads = [
            watcher.WatchThread(w, Scope.of(w, rows), submit_fetched)
            for w in rows
            if w.bucket in grants.names()
        ]

    def drop(self, name, data=PDF):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    def wait(self, seconds=30):
        for _ in range(seconds):
            self.now += 1
            for thread in self.threads:
                thread.poll()

    def finish_jobs(self):
        """As a worker would, with each document as its own searchable PDF."""
        while task := queue.claim("worker"):
            data = stored(task.job)
            key = default_storage.save(f"{task.job.folder}/result", ContentFile(data))
            result = Result(job=task.job, name="searchable.pdf", key=key, size=len(data))
            queue.record(task, queue.Progress(page_count=1, results=[result]))

    def deliver(self):
        outbox.send_now(Delivery.objects.all())
        while delivery := outbox.claim([]):
            outbox.send(delivery)

    def process(self):
        self.wait()
        self.finish_jobs()
        self.deliver()

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in paths}


@pytest.fixture(name="inbox")
def inbox_fixture(owner, settings, tmp_path, monkeypatch):
    inbox = Inbox(tmp_path / "inbox", settings)
    clock = SimpleNamespace(monotonic=lambda: inbox.now, thread_time=lambda: 0.0)
    for module in (readiness, discovery, watcher):
        monkeypatch.setattr(module, "time", clock)
    inbox.watch("inbox")
    return inbox


def stored(job):
    with default_storage.open(job.document.key) as file:
        return file.read()


def submitted():
    return [stored(job) for job in Job.objects.order_by("id")]

from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from docflow.core import environment
from docflow.jobs import control, queue
from docflow.jobs.models import Job
from docflow.operations import alerts, digest
from docflow.operations.models import Digest
from docflow.pipeline.schedule import Failure
from docflow.watch.models import Watch
from docflow.workers.models import Worker
from tests.smtp import MailServer


@pytest.fixture
def server(settings, db):
    with MailServer() as listening:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", listening.port
        settings.MAIL_TO = ["admin@example.org"]
        yield listening


@pytest.fixture
def fail(submit):
    def fail():
        job = submit()
        queue.fail(queue.claim("worker"), Failure("damaged_file", "Near Mrs Quill", permanent=True))
        return job

    return fail


def send_later():
    Digest.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    digest.send_if_due()


def test_failures_are_told_once_and_at_most_once_an_interval(server, fail):
    digest.send_if_due()
    first, second = fail(), fail()
    control.delete(first.pk)
    digest.send_if_due()
    third = fail()
    digest.send_if_due()
    assert [mail["Subject"] for mail in server.mails] == ["docflow: 2 failed jobs"]

    send_later()
    send_later()

    assert [mail.get_content().strip() for mail in server.mails] == [
        f"Failed for owner with damaged_file: job {first.pk}, {second.pk}",
        f"Failed for owner with damaged_file: job {third.pk}",
    ]


def test_a_refused_mail_is_sent_later(server, fail):
    fail()
    server.is_full = True
    digest.send_if_due()
    server.is_full = False
    send_later()

    assert len(server.mails) == 1


def test_a_machine_that_was_overtaken_sends_nothing(server, monkeypatch):
    Watch.objects.create(bucket="inbox", problem="The folder is missing")

    def after_another_machine():
        monkeypatch.undo()
        digest.send_if_due()
        Digest.objects.update(due_at=timezone.now() - timedelta(seconds=1))
        return alerts.current()

    monkeypatch.setattr(alerts, "current", after_another_machine)
    digest.send_if_due()

    assert len(server.mails) == 1


def test_an_alert_is_mailed_again_only_after_it_was_over(server):
    Watch.objects.create(bucket="inbox")
    counts = []
    for problem in ("The folder is missing", "The folder is missing", "", "The folder is missing"):
        Watch.objects.update(problem=problem)
        send_later()
        counts.append(len(server.mails))

    assert counts == [1, 1, 1, 2]


def test_a_queue_has_stalled_only_when_old_work_waits_and_nothing_moves(server, submit, fail):
    submit()
    assert not alerts.stall()

    Job.objects.update(created_at=timezone.now() - timedelta(hours=1))
    digest.send_if_due()
    assert "no worker is running" in server.mails[0].get_content()

    Worker.objects.create(name="worker", host="here", pid=1)
    assert "no worker has ended a step" in alerts.stall()

    submit(priority=1)
    queue.hand_back(queue.claim("worker"))
    assert not alerts.stall()


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp://relay", {"EMAIL_HOST": "relay", "EMAIL_PORT": 25}),
        ("smtp+ssl://relay:2465", {"EMAIL_PORT": 2465, "EMAIL_USE_SSL": True}),
        (
            "smtp+tls://me%40home:a%2Fb@relay",
            {"EMAIL_HOST_USER": "me@home", "EMAIL_HOST_PASSWORD": "a/b", "EMAIL_USE_TLS": True},
        ),
    ],
)
def test_the_mail_server_is_one_address(monkeypatch, url, expected):
    monkeypatch.setenv("MAIL", url)

    assert environment.mail_server("MAIL", ["a@example.org"]).items() >= expected.items()


@pytest.mark.parametrize(
    "url", ["", "relay:25", "smtp://me:sesame@relay:port", "smtp://me:sesame@"]
)
def test_a_malformed_mail_server_is_named_without_its_password(monkeypatch, url):
    monkeypatch.setenv("MAIL", url)

    with pytest.raises(ImproperlyConfigured, match="MAIL") as raised:
        environment.mail_server("MAIL", ["a@example.org"])
    assert "sesame" not in str(raised.value)

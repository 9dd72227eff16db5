"""The checks of `docflow doctor`. Each returns what it found, or raises what is wrong."""

import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.core import mail
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from PIL import Image, ImageDraw

from docflow.accounts import grants
from docflow.accounts.clients import check_secret_key
from docflow.buckets.bucket import Bucket
from docflow.buckets.folder import FolderBucket
from docflow.buckets.s3 import S3Bucket
from docflow.core import storage
from docflow.core.database import from_now
from docflow.deliveries.models import Delivery
from docflow.jobs import disk_space, originals
from docflow.jobs.models import Document, Job
from docflow.operations import alerts, schema, startup
from docflow.watch import configuration
from docflow.watch.models import Watch
from docflow.workers.models import Worker
from ocr import DocumentError, languages
from ocr.convert import office

OK, WARN, FAIL = "ok", "warn", "FAIL"
ENGINE_SECONDS = 300  # the first start converts the language files
SAMPLE = "Please read this line"
LATE_SECONDS = 3600
DOCUMENTS_SECONDS, MAX_DOCUMENTS = 30, 100_000


class Finding(NamedTuple):
    verdict: str
    subject: str
    text: str


class CheckWarning(Exception):
    """Worth knowing, though the service can work."""


class CheckFailed(Exception):
    """The service cannot work as it should."""


def findings() -> Iterator[Finding]:
    yield (database := _run(_database))
    if database.verdict == OK:
        yield from map(_run, [_secret_key, _documents, _networks, _watches])
        yield from map(_run, [_workers, _queue, _deliveries])
    yield from map(_run, [_storage, _disk, _languages, _engine, _office, _buckets, _mail])


def _run(check: Callable[[], str]) -> Finding:
    subject = check.__name__.replace("_", " ").strip()
    try:
        return Finding(OK, subject, check())
    except CheckWarning as warning:
        return Finding(WARN, subject, str(warning))
    except Exception as error:  # whatever it is, the other checks are still wanted
        return Finding(FAIL, subject, str(error) or type(error).__name__)


def _database() -> str:
    try:
        is_behind = schema.needs_migrating()
    except DatabaseError as error:
        raise CheckFailed(f"Cannot use the database (DATABASE_URL): {error}") from error
    place = f"{connection.display_name}, {connection.settings_dict['NAME']}"
    if is_behind:
        raise CheckWarning(f"{place}: `docflow serve` has yet to make or update its tables.")
    return place


def _secret_key() -> str:
    check_secret_key()
    return "It fits the database."


def _documents() -> str:
    """Verify the newest originals, within a time limit. `docflow backup` verifies them all."""
    originals.check_mounted()
    deadline, checked = time.monotonic() + DOCUMENTS_SECONDS, 0
    damaged: list[int] = []
    for document in Document.objects.order_by("-id")[:MAX_DOCUMENTS]:
        checked += 1
        if not originals.is_intact(document):
            damaged += Job.objects.filter(document=document).values_list("pk", flat=True)[:1]
        if time.monotonic() > deadline:
            break
    if damaged:
        raise CheckFailed(
            f"{len(damaged):,} stored original(s) are missing or damaged, as of job(s) "
            f"{', '.join(map(str, damaged[:10]))}. {originals.REMEDY}"
        )
    return f"The newest {checked:,} of {Document.objects.count():,} match their SHA-256."


def _networks() -> str:
    if faults := startup.unknown_clients():
        raise CheckWarning(" ".join(faults))
    pairs = [f"{network} acts as {name}" for network, name in settings.OPEN_NETWORKS]
    return ", ".join(pairs) or "Every caller needs credentials."


def _watches() -> str:
    configuration.check_setting()
    if skipping := Watch.objects.filter(is_active=True).exclude(skipped=""):
        lines = (f"{w} skips {line}." for w in skipping for line in w.skipped.split("\n"))
        raise CheckWarning(" ".join(lines))
    return ", ".join(settings.WATCHES) or "DOCFLOW_WATCH names none."


def _workers() -> str:
    if not (hosts := list(Worker.objects.alive().values_list("host", flat=True))):
        raise CheckWarning("None is running. Start `docflow serve` or `docflow worker`.")
    return f"{len(hosts)} running, on {', '.join(sorted(set(hosts)))}"


def _queue() -> str:
    if active := alerts.current():
        raise CheckFailed(" ".join(active.values()))
    return "No stall or outage, and no watched folder has a problem."


def _deliveries() -> str:
    waiting = Delivery.objects.filter(state__in=[Delivery.State.WAITING, Delivery.State.SENDING])
    if late := waiting.filter(created_at__lt=from_now(-LATE_SECONDS)).count():
        raise CheckWarning(f"{late:,} pending for over an hour. The dashboard shows the answers.")
    return "None is late."


def _storage() -> str:
    storage.check_round_trip(f"doctor-{secrets.token_hex(8)}")
    return f"{settings.STORAGE or default_storage.path('')} takes, gives and deletes files."


def _disk() -> str:
    disk_space.check_free_space()
    return f"{min(disk_space.free_bytes().values()) // 2**20:,} MB free"


def _languages() -> str:
    if not (installed := languages.installed()):
        raise CheckWarning("None, so scans are read more slowly. Run `docflow models install eng`.")
    return ", ".join(installed)


def _engine() -> str:
    _read_sample("scan.png", _draw_sample)
    return "It read a sample scan."


def _office() -> str:
    try:
        office.check_components()
        _read_sample("letter.rtf", lambda path: path.write_text(rf"{{\rtf1 {SAMPLE}}}"))
    except (DocumentError, CheckFailed) as error:  # every other format can still be read
        raise CheckWarning(str(error)) from error
    if not office.is_confined():
        raise CheckWarning(f"LibreOffice runs without its sandbox ({office.SANDBOX_SETTING}).")
    return "LibreOffice converted a sample in its sandbox."


def _read_sample(name: str, write: Callable[[Path], object]) -> None:
    """In a process of its own, so that a crash or the memory cap shows as it would in a worker."""
    with tempfile.TemporaryDirectory() as folder:
        write(sample := Path(folder, name))
        command = [sys.executable, "-m", "docflow", "process", str(sample), "--out", folder]
        done = subprocess.run(command, capture_output=True, text=True, timeout=ENGINE_SECONDS)
        if done.returncode:
            raise CheckFailed(" ".join(done.stderr.replace(f"{sample}: ", "").splitlines()[-2:]))
        if SAMPLE not in Path(folder, sample.stem, "text.txt").read_text():
            raise CheckFailed(f"It misread a sample {sample.stem}.")


def _draw_sample(path: Path) -> None:
    page = Image.new("L", (1200, 400), "white")
    ImageDraw.Draw(page).text((100, 150), SAMPLE, "black", font_size=50)
    page.save(path, dpi=(300, 300))


def _buckets() -> str:
    unwritable = []
    for name, bucket in grants.configured().items():
        try:
            next(bucket.entries(), None)
        except OSError as error:
            raise CheckFailed(f"{name}: {error}") from error
        try:
            _try_writing(bucket)
        except OSError as error:
            unwritable.append(f"{name} can be read, but takes no results: {error}")
    if unwritable:
        raise CheckWarning(" ".join(unwritable))
    return ", ".join(grants.names()) or "None is set."


def _try_writing(bucket: Bucket) -> None:
    if isinstance(bucket, S3Bucket):
        bucket.check_writable()
    elif isinstance(bucket, FolderBucket):
        tempfile.TemporaryFile(dir=bucket.root, prefix=".").close()


def _mail() -> str:
    if not settings.MAIL_TO:
        return "None is set, so no digest is sent."
    try:
        with mail.get_connection():
            return f"{settings.EMAIL_HOST} answers. Digests go to {', '.join(settings.MAIL_TO)}."
    except OSError as error:
        raise CheckFailed(f"DOCFLOW_MAIL_URL: {error}") from error

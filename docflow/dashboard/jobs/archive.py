"""Many jobs' files as one ZIP, written as it is sent."""

import io
import re
import time
from collections.abc import Iterable, Iterator
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from django.core.files.storage import default_storage
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from docflow.jobs.models import Job

UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
LONGEST_NAME = 60  # characters, of up to four bytes each
TEXT_SUFFIXES = (".txt", ".json", ".csv", ".html", ".md")


class Outlet(io.RawIOBase):
    """Holds what the ZIP writer has written until it is sent."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.chunks.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        data, self.chunks = b"".join(self.chunks), []
        return data


def download(jobs: list[Job]) -> StreamingHttpResponse:
    """A folder for each job, with its results and its original."""
    name = f"job-{jobs[0].pk}.zip" if len(jobs) == 1 else "jobs.zip"
    members = [member for job in jobs for member in _members(job)]
    response = StreamingHttpResponse(_zipped(members), content_type="application/zip")
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


def _members(job: Job) -> Iterator[tuple[str, str]]:
    name = UNSAFE_IN_NAMES.sub("_", job.file_name)[-LONGEST_NAME:].strip(". ") or "document"
    folder = f"{job.pk} {name.rpartition('.')[0].strip('. ') or name}"
    for result in job.results.all():
        yield f"{folder}/{result.name}", result.key
    if job.document:
        yield f"{folder}/original/{name}", job.document.key


def _zipped(members: Iterable[tuple[str, str]]) -> Iterator[bytes]:
    outlet = Outlet()
    with ZipFile(outlet, "w") as archive:
        for name, key in members:
            entry = ZipInfo(name, time.localtime()[:6])
            entry.compress_type = ZIP_DEFLATED if name.endswith(TEXT_SUFFIXES) else ZIP_STORED
            with default_storage.open(key) as source:
                entry.file_size = source.size
                with archive.open(entry, "w") as target:
                    for chunk in source.chunks():
                        target.write(chunk)
                        yield outlet.drain()
    yield outlet.drain()

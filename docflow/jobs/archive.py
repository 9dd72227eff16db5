"""Stored files as one ZIP, written as it is sent."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from docflow.jobs.models import Job
from docflow.storage import local_paths

UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
LONGEST_NAME = 60  # characters, of up to four bytes each
TEXT_SUFFIXES = (".txt", ".json", ".csv", ".html", ".md")
CHUNK_BYTES = 2**18


class Outlet(io.RawIOBase):
    """Holds what the ZIP writer has written until it is sent."""

    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.held += data
        return len(data)

    def drain(self) -> bytes:
        data, self.held = bytes(self.held), bytearray()
        return data


def download_results(job: Job) -> StreamingHttpResponse:
    """For programs: the results alone, under their own names, and no time spent on packing."""
    if not (keys := dict(job.results.values_list("name", "key"))):
        raise Http404
    return _download(f"job-{job.pk}-results.zip", keys, packed=())


def download_jobs(jobs: list[Job]) -> StreamingHttpResponse:
    """For people: a folder for each job, with its results and its original."""
    name = f"job-{jobs[0].pk}.zip" if len(jobs) == 1 else "jobs.zip"
    return _download(name, dict(chain(*map(_members, jobs))), packed=TEXT_SUFFIXES)


def _download(name: str, keys: dict[str, str], packed: tuple[str, ...]) -> StreamingHttpResponse:
    pieces = _zipped(keys, packed)
    first = next(pieces)  # while a failure of the storage can still be answered as one
    response = StreamingHttpResponse(chain([first], pieces), content_type="application/zip")
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    response["Cache-Control"] = "private"
    return response


def _members(job: Job) -> Iterator[tuple[str, str]]:
    name = UNSAFE_IN_NAMES.sub("_", job.file_name)[-LONGEST_NAME:].strip(". ") or "document"
    folder = f"{job.pk} {name.rpartition('.')[0].strip('. ') or name}"
    for result in job.results.all():
        yield f"{folder}/{result.name}", result.key
    if job.document:
        yield f"{folder}/original/{name}", job.document.key


def _zipped(keys: dict[str, str], packed: tuple[str, ...]) -> Iterator[bytes]:
    outlet = Outlet()
    with ZipFile(outlet, "w") as archive:
        for name, path in zip(keys, local_paths(keys.values()), strict=True):
            entry = ZipInfo.from_file(path, name, strict_timestamps=False)
            # Level 0 only copies. Java's ZipInputStream refuses a streamed ZIP_STORED entry.
            entry.compress_type = ZIP_DEFLATED
            entry._compresslevel = 6 if name.endswith(packed) else 0  # type: ignore[attr-defined]
            with Path(path).open("rb") as source, archive.open(entry, "w") as target:
                while chunk := source.read(CHUNK_BYTES):
                    target.write(chunk)
                    if len(outlet.held) >= CHUNK_BYTES:
                        yield outlet.drain()
    yield outlet.drain()

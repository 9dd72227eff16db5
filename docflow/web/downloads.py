"""Hand out a job's stored files."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from docflow.buckets import keys
from docflow.invoices import exports
from docflow.jobs import originals
from docflow.jobs.models import Job, Result
from docflow.pipeline.outputs import media_type

UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
MAX_STEM_BYTES = 100  # a ZIP repeats it in one path, and Windows takes 260 characters
MAX_SUFFIX_LENGTH = 10


def portable_name(job: Job) -> tuple[str, str]:
    """The stem and the extension of the job's file name, as any file system takes them."""
    name = UNSAFE_IN_NAMES.sub("_", job.file_name).strip(". ")
    suffix = PurePosixPath(name).suffix
    if len(suffix) > MAX_SUFFIX_LENGTH:
        suffix = ""
    stem = keys.shortened(name.removesuffix(suffix), MAX_STEM_BYTES)
    return stem.strip(". ") or "document", suffix


def download_result(result: Result, name: str = "") -> FileResponse:
    file: IO[bytes]
    if current := exports.job_file(result.job.pk, result.name):
        file = io.BytesIO(current)
    else:
        with originals.reporting_loss():
            file = default_storage.open(result.key)
    return _download(file, name or result.name, media_type(result.name))


def download_original(job: Job) -> FileResponse:
    if not job.document:
        raise Http404
    file = Path(originals.verified_path(job.document)).open("rb")  # noqa: SIM115
    return _download(file, job.file_name, "application/octet-stream")


def stream(name: str, pieces: Iterator[bytes]) -> StreamingHttpResponse:
    """A file that is made while it is being sent."""
    first = next(pieces)  # while a failure of the storage or the database can still be answered
    response = StreamingHttpResponse(chain([first], pieces), content_type=media_type(name))
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    response["Cache-Control"] = "private"
    return response


def _download(file: IO[bytes], name: str, content_type: str) -> FileResponse:
    response = FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
    # The content is untrusted, so a browser must not run it as part of this site.
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    response["Cache-Control"] = "private"
    return response

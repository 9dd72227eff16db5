"""Fetch a call's document, and check it against Textract's formats and size limits."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.core.files import File
from django.core.files.uploadedfile import TemporaryUploadedFile

from docflow.accounts import grants
from docflow.accounts.models import Client
from docflow.compat.textract.calls import S3Object
from docflow.compat.textract.errors import ErrorType, TextractError
from docflow.core.errors import NotAllowed
from ocr import DocumentError
from ocr.formats import identify

MEGABYTE = 2**20
MAX_SYNC_BYTES = 10 * MEGABYTE  # for any synchronous call, and for any JPEG or PNG
MAX_ASYNC_BYTES = 500 * MEGABYTE
SIZE_LIMITS = {
    "JPEG": MAX_SYNC_BYTES,
    "PNG": MAX_SYNC_BYTES,
    "PDF": MAX_ASYNC_BYTES,
    "TIFF": MAX_ASYNC_BYTES,
}


@contextmanager
def from_bytes(content: bytes) -> Iterator[File]:
    with TemporaryUploadedFile("document", None, len(content), None) as file:
        file.write(content)
        file.flush()
        _check(file, MAX_SYNC_BYTES)
        yield file


@contextmanager
def from_bucket(client: Client, s3_object: S3Object, limit: int) -> Iterator[File]:
    with ExitStack() as stack:
        with bucket_errors():
            bucket = grants.granted(client, s3_object.bucket)
            if not s3_object.version:
                _check_size(bucket.require(s3_object.name).size, limit)  # spares the download
            file = stack.enter_context(bucket.fetch(s3_object.name, s3_object.version or "")).file
        _check(file, limit)
        yield file


@contextmanager
def bucket_errors() -> Iterator[None]:
    """Textract has one error for an object that is missing, forbidden or broken.

    An OSError passes, since it is an outage, after which SDKs should try again.
    """
    try:
        yield
    except (DocumentError, NotAllowed) as error:
        if error.code in ("empty_file", "file_too_large"):  # errors in the document itself
            raise
        raise TextractError(ErrorType.INVALID_OBJECT, error.message) from error


def too_large(limit: int) -> str:
    return (
        f"The document is over the limit of {limit // MEGABYTE} MB. The Start operations take a "
        f"PDF or a TIFF of up to {MAX_ASYNC_BYTES // MEGABYTE} MB."
    )


def _check(file: File, limit: int) -> None:
    _check_size(file.size, limit)
    try:
        file_format = identify(Path(file.file.name))  # type: ignore[union-attr]
    except DocumentError:  # the job will fail with this, as it would for a damaged file
        return
    if file_format not in SIZE_LIMITS:
        raise TextractError(
            ErrorType.UNSUPPORTED_DOCUMENT,
            f"The document is {file_format}, and Textract's formats are {', '.join(SIZE_LIMITS)}. "
            "docflow's REST API can read it.",
        )
    _check_size(file.size, SIZE_LIMITS[file_format])


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TextractError(ErrorType.TOO_LARGE, too_large(limit))

"""Get hold of a call's document, and hold it to Textract's formats and sizes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.core.files import File
from django.core.files.uploadedfile import TemporaryUploadedFile

from docflow.accounts import grants
from docflow.accounts.models import Client
from docflow.compat.textract.calls import S3Object
from docflow.compat.textract.faults import Fault, Kind
from docflow.core.errors import NotAllowed
from ocr import DocumentError
from ocr.formats import identify

MEGABYTE = 2**20
SMALL_LIMIT = 10 * MEGABYTE  # for any synchronous call, and for any JPEG or PNG
LARGE_LIMIT = 500 * MEGABYTE
LIMITS = {"JPEG": SMALL_LIMIT, "PNG": SMALL_LIMIT, "PDF": LARGE_LIMIT, "TIFF": LARGE_LIMIT}


@contextmanager
def from_bytes(content: bytes) -> Iterator[File]:
    with TemporaryUploadedFile("document", None, len(content), None) as file:
        file.write(content)
        file.flush()
        _check(file, SMALL_LIMIT)
        yield file


@contextmanager
def from_bucket(client: Client, place: S3Object, limit: int) -> Iterator[File]:
    with ExitStack() as stack:
        with bucket_faults():
            bucket = grants.granted(client, place.bucket)
            if not place.version:
                _check_size(bucket.require(place.name).size, limit)  # spares the download
            file = stack.enter_context(bucket.fetch(place.name, place.version or "")).file
        _check(file, limit)
        yield file


@contextmanager
def bucket_faults() -> Iterator[None]:
    """Textract has one error for an object that is missing, forbidden or broken.

    An OSError passes, since it is an outage, after which SDKs should try again.
    """
    try:
        yield
    except (DocumentError, NotAllowed) as error:
        if error.code in ("empty_file", "file_too_large"):  # faults of the document itself
            raise
        raise Fault(Kind.INVALID_OBJECT, error.message) from error


def too_large(limit: int) -> str:
    return (
        f"The document is over the limit of {limit // MEGABYTE} MB. The Start operations take a "
        f"PDF or a TIFF of up to {LARGE_LIMIT // MEGABYTE} MB."
    )


def _check(file: File, limit: int) -> None:
    _check_size(file.size, limit)
    try:
        file_format = identify(Path(file.file.name))  # type: ignore[union-attr]
    except DocumentError:  # the job will fail with this, as it would for a damaged file
        return
    if file_format not in LIMITS:
        raise Fault(
            Kind.UNSUPPORTED_DOCUMENT,
            f"The document is {file_format}, and Textract's formats are {', '.join(LIMITS)}. "
            "docflow's REST API can read it.",
        )
    _check_size(file.size, LIMITS[file_format])


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Fault(Kind.TOO_LARGE, too_large(limit))

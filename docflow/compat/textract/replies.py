"""Replies with results. Absent members are left out, since Textract's parsers fail on null."""

from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from django.core.files.storage import default_storage
from msgspec import Raw

from docflow.compat.textract import calls, job_details
from docflow.jobs.models import Job

Reply = dict[str, Any]


class Listing(NamedTuple):
    """The list that an operation returns, which a result file holds ready to be sent."""

    file: str
    member: str
    item_start: bytes
    max_items: int  # in one reply


BLOCKS = Listing("blocks.json", "Blocks", b'{"BlockType":', 1000)
EXPENSES = Listing("expenses.json", "ExpenseDocuments", b'{"ExpenseIndex":', 20)
LISTINGS = {listing.member: listing for listing in (BLOCKS, EXPENSES)}
LIST_END = b"\n]"
CHUNK_BYTES = 2**19  # about a thousand blocks
MODEL_VERSION = "1.0"
DETECTIONS = (calls.Detect.operation, calls.StartDetection.operation)
# The warnings which mean that content is missing: text, or else tables, fields and layout.
MISSING_TEXT_CODES = ("page_unread", "damaged_page")
MISSING_CONTENT_CODES = (*MISSING_TEXT_CODES, "analysis_failed")


def listing_of(job: Job) -> Listing:
    return EXPENSES if job_details.details_of(job).operation in calls.EXPENSE_OPERATIONS else BLOCKS


def model_version(job: Job) -> Reply:
    analysis = calls.AnalyzeExpense if listing_of(job) == EXPENSES else calls.Analyze
    model = calls.Detect if _is_detection(job) else analysis
    return {f"{model.operation}ModelVersion": MODEL_VERSION}


def open_result(job: Job) -> IO[bytes]:
    return default_storage.open(job.results.get(name=listing_of(job).file).key)


def missing_content(job: Job) -> list[dict[str, Any]]:
    codes = MISSING_TEXT_CODES if _is_detection(job) else MISSING_CONTENT_CODES
    return [warning for warning in job.warnings if warning["code"] in codes]


def summary(job: Job) -> Reply:
    """What every part of a finished job's result repeats."""
    reply: Reply = {"DocumentMetadata": {"Pages": job.pages}, "JobStatus": "SUCCEEDED"}
    if lost := missing_content(job):
        warnings = [
            {"ErrorCode": code.upper(), "Pages": sorted(pages)}
            for code in MISSING_CONTENT_CODES
            if (pages := {warning["page"] for warning in lost if warning["code"] == code})
        ]
        reply |= {
            "JobStatus": "PARTIAL_SUCCESS",
            "StatusMessage": lost[0]["message"],
            "Warnings": warnings,
        }
    return reply | model_version(job)


def parts(
    job_id: str, file: IO[bytes], listing: Listing, start: int = 0, count: int | None = None
) -> Iterator[Reply]:
    """The members in which each part of a result differs from the others."""
    offset: int | None = start
    count = min(count or listing.max_items, listing.max_items)
    while offset is not None:
        items, offset = read_part(file, listing.item_start, offset, count)
        more = {} if offset is None else {"NextToken": job_details.next_token(job_id, offset)}
        yield more | {listing.member: Raw(items)}


def read_part(
    file: IO[bytes], item_start: bytes, offset: int, count: int
) -> tuple[bytes, int | None]:
    """Up to `count` items from `offset` on, as a JSON array, and the offset of any that follow.

    Nothing is parsed, so the cost does not grow with the file. JSON escapes quotation marks and
    line breaks in strings, so `item_start` and LIST_END cannot occur in a document's text.
    """
    file.seek(offset)
    data = b""
    while data.count(item_start) <= count and (chunk := file.read(max(CHUNK_BYTES, len(data)))):
        data += chunk
    pieces = data.split(item_start, count + 1)
    start = len(pieces[0])
    if len(pieces) <= count + 1:
        return b"[%s]" % data[start : data.rindex(LIST_END)], None
    end = len(data) - len(pieces[-1]) - len(item_start)
    return b"[%s]" % data[start:end].rstrip(b",\n"), offset + end


def _is_detection(job: Job) -> bool:
    return job_details.details_of(job).operation in DETECTIONS

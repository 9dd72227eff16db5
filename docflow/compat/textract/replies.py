"""Replies with blocks. Absent members are left out, since Textract's parsers fail on null."""

from collections.abc import Iterator
from typing import IO, Any

from django.core.files.storage import default_storage
from msgspec import Raw

from docflow.compat.textract import calls, job_details
from docflow.jobs.models import Job

Reply = dict[str, Any]

BLOCKS_FILE = "blocks.json"
MAX_BLOCKS = 1000
BLOCK_START = b'{"BlockType":'
LIST_END = b"\n]"
CHUNK_BYTES = 2**19  # about a thousand blocks
MODEL_VERSION = "1.0"
DETECTIONS = (calls.Detect.operation, calls.StartDetection.operation)
# The warnings which mean that content is missing: text, or else tables, fields and layout.
MISSING_TEXT_CODES = ("page_unread", "damaged_page")
MISSING_CONTENT_CODES = (*MISSING_TEXT_CODES, "analysis_failed")


def model_version(job: Job) -> Reply:
    model = calls.Detect if _is_detection(job) else calls.Analyze
    return {f"{model.operation}ModelVersion": MODEL_VERSION}


def open_blocks(job: Job) -> IO[bytes]:
    return default_storage.open(job.results.get(name=BLOCKS_FILE).key)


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


def parts(job_id: str, file: IO[bytes], start: int = 0, count: int = MAX_BLOCKS) -> Iterator[Reply]:
    """The members in which each part of a result differs from the others."""
    offset: int | None = start
    while offset is not None:
        blocks, offset = read_part(file, offset, count)
        more = {} if offset is None else {"NextToken": job_details.next_token(job_id, offset)}
        yield more | {"Blocks": Raw(blocks)}


def read_part(file: IO[bytes], offset: int, count: int) -> tuple[bytes, int | None]:
    """Up to `count` blocks from `offset` on, as a JSON array, and the offset of any that follow.

    Nothing is parsed, so the cost does not grow with the file. JSON escapes quotation marks and
    line breaks in strings, so BLOCK_START and LIST_END cannot occur in a document's text.
    """
    file.seek(offset)
    data = b""
    while data.count(BLOCK_START) <= count and (chunk := file.read(max(CHUNK_BYTES, len(data)))):
        data += chunk
    pieces = data.split(BLOCK_START, count + 1)
    start = len(pieces[0])
    if len(pieces) <= count + 1:
        return b"[%s]" % data[start : data.rindex(LIST_END)], None
    end = len(data) - len(pieces[-1]) - len(BLOCK_START)
    return b"[%s]" % data[start:end].rstrip(b",\n"), offset + end


def _is_detection(job: Job) -> bool:
    return job_details.details_of(job).operation in DETECTIONS

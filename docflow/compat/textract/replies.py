"""Replies that carry blocks. A member that is absent is left out: the parsers fail on null."""

from collections.abc import Iterator
from typing import IO, Any

from django.core.files.storage import default_storage
from msgspec import Raw

from docflow.compat.textract import calls, tickets
from docflow.compat.textract.parts import read_part
from docflow.jobs.models import Job

Reply = dict[str, Any]

BLOCKS_FILE = "blocks.json"
MAX_BLOCKS = 1000
MODEL_VERSION = "1.0"
DETECTIONS = (calls.Detect.operation, calls.StartDetection.operation)
# The warnings which mean that content is missing: text, or else tables, fields and layout.
TEXT_LOSSES = ("page_unread", "damaged_page")
LOSSES = (*TEXT_LOSSES, "analysis_failed")


def model_version(job: Job) -> Reply:
    model = calls.Detect if _is_detection(job) else calls.Analyze
    return {f"{model.operation}ModelVersion": MODEL_VERSION}


def open_blocks(job: Job) -> IO[bytes]:
    return default_storage.open(job.results.get(name=BLOCKS_FILE).key)


def losses(job: Job) -> list[dict[str, Any]]:
    codes = TEXT_LOSSES if _is_detection(job) else LOSSES
    return [warning for warning in job.warnings if warning["code"] in codes]


def summary(job: Job) -> Reply:
    """What every part of a finished job's result repeats."""
    reply: Reply = {"DocumentMetadata": {"Pages": job.pages}, "JobStatus": "SUCCEEDED"}
    if lost := losses(job):
        warnings = [
            {"ErrorCode": code.upper(), "Pages": sorted(pages)}
            for code in LOSSES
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
        more = {} if offset is None else {"NextToken": tickets.next_token(job_id, offset)}
        yield more | {"Blocks": Raw(blocks)}


def _is_detection(job: Job) -> bool:
    return tickets.ticket_of(job).operation in DETECTIONS

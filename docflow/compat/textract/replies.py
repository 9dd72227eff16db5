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
MOST_BLOCKS = 1000
MODEL_VERSION = "1.0"
DETECTIONS = (calls.Detect.operation, calls.StartDetection.operation)
LOSSES = ("page_unread", "damaged_page")  # the warnings which mean that content is missing


def model_version(job: Job) -> Reply:
    is_detection = tickets.ticket_of(job).operation in DETECTIONS
    model = calls.Detect if is_detection else calls.Analyze
    return {f"{model.operation}ModelVersion": MODEL_VERSION}


def open_blocks(job: Job) -> IO[bytes]:
    return default_storage.open(job.results.get(name=BLOCKS_FILE).key)


def losses(job: Job) -> list[dict[str, Any]]:
    return [warning for warning in job.warnings if warning["code"] in LOSSES]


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


def parts(
    job_id: str, file: IO[bytes], start: int = 0, count: int = MOST_BLOCKS
) -> Iterator[Reply]:
    """The members in which each part of a result differs from the others."""
    offset: int | None = start
    while offset is not None:
        blocks, offset = read_part(file, offset, count)
        more = {} if offset is None else {"NextToken": tickets.next_token(job_id, offset)}
        yield more | {"Blocks": Raw(blocks)}

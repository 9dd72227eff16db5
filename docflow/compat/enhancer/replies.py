"""The bodies of the three routes. Some numbers are strings, because the Enhancer's are."""

import time
from datetime import datetime
from typing import Any

import msgspec
from django.core.files.storage import default_storage

from docflow.compat.enhancer.models import Submission
from docflow.jobs.models import Job
from docflow.web.views import cause_of_failure

Reply = dict[str, Any]

RESULT_TYPES = {"ALL": ("formfields", "tables"), "FORM": ("formfields",), "TABLE": ("tables",)}
ANALYSIS_COUNTS = ("NumPages", "NumTables", "NumFields")
TEXT_COUNTS = ("NumPages", "NumLines")
FILE_LISTS = ("TableFiles", "FormFiles", "TextFiles")


def submitted(submission: Submission, is_new: bool) -> Reply:
    reply = _document(submission)
    job_ids = {"DocumentAnalysis": submission.analysis_id, "TextDetection": submission.text_id}
    for job_type, job_id in job_ids.items():
        reply |= {
            f"{job_type}JobId": job_id,
            f"{job_type}UploadPrefix": submission.prefix(job_id),
            f"{job_type}JobStartTimeStamp": f"{int(time.time())}.0",
            f"{job_type}JobCompleteTimeStamp": "0",
        }
    counts = _counts(submission, ANALYSIS_COUNTS + TEXT_COUNTS)
    files = {name: _summary(submission).get(name, []) for name in FILE_LISTS}
    return reply | files | (_as_strings(counts) if is_new else counts | _times(submission))


def analysis(submission: Submission, result_type: str) -> Reply:
    content = _stored(submission.analysis_key) if submission.completed_at else {"tables": []}
    wanted = {name: content[name] for name in RESULT_TYPES[result_type] if name in content}
    return _metadata(submission, submission.analysis_id, ANALYSIS_COUNTS) | wanted


def text(submission: Submission, with_metadata: bool) -> Reply:
    metadata = _metadata(submission, submission.text_id, TEXT_COUNTS)
    if not submission.completed_at:
        return metadata
    return (metadata if with_metadata else {}) | _stored(submission.text_key)


def _metadata(submission: Submission, job_id: str, counts: tuple[str, ...]) -> Reply:
    job = submission.job
    status: Reply = {"JobStatus": "COMPLETED" if submission.completed_at else "IN PROGRESS"}
    if job.status == Job.Status.FAILED:
        status = {"JobStatus": "FAILED", "Error": cause_of_failure(job)}
    elif submission.completed_at and job.warnings:
        status["Warnings"] = [warning["message"] for warning in job.warnings]
    return {
        "JobId": job_id,
        **_as_strings(_times(submission)),
        **status,
        **_document(submission),
        "UploadPrefix": submission.prefix(job_id),
        **_as_strings(_counts(submission, counts)),
    }


def _document(submission: Submission) -> Reply:
    return {
        "DocumentBucket": submission.bucket,
        "DocumentKey": submission.key,
        "DocumentName": submission.name,
        "DocumentType": submission.type,
    }


def _times(submission: Submission) -> Reply:
    job = submission.job
    ended_at = job.ended_at if job.status == Job.Status.FAILED else submission.completed_at
    return {"JobStartTimeStamp": _epoch(job.created_at), "JobCompleteTimeStamp": _epoch(ended_at)}


def _epoch(moment: datetime | None) -> int:
    return int(moment.timestamp()) if moment else 0


def _summary(submission: Submission) -> Reply:
    return submission.summary if submission.completed_at else {}


def _counts(submission: Submission, names: tuple[str, ...]) -> Reply:
    return {name: _summary(submission).get(name, 0) for name in names}


def _as_strings(numbers: Reply) -> Reply:
    return {name: str(number) for name, number in numbers.items()}


def _stored(key: str) -> Reply:
    """Its members stay unparsed, since they are only passed on."""
    with default_storage.open(key) as file:
        return msgspec.json.decode(file.read(), type=dict[str, msgspec.Raw])

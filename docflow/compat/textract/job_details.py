"""What a Textract job stores in `Job.details`, and the JobId and NextToken made from that."""

import secrets
from contextlib import suppress

import msgspec
from django.core import signing
from msgspec import Struct

from docflow.buckets import keys
from docflow.compat.textract import calls
from docflow.compat.textract.errors import ErrorType, TextractError
from docflow.jobs import protocols
from docflow.jobs.models import Job
from docflow.jobs.submission import JobRequest
from docflow.pipeline.options import Options
from docflow.pipeline.outputs import EXPENSES, PLAIN_BLOCKS

ACCESS_CHECK = ".s3_access_check"  # textractor waits for a second object beside this one
NUMBER_DIGITS = 16  # the last of a JobId's 64 hex digits, which are the job's own number


class TextractDetails(Struct, omit_defaults=True):
    operation: str
    page_limit: int
    nonce: str = msgspec.field(default_factory=lambda: secrets.token_hex(24))
    # The rest are for the Start operations.
    parameters_digest: str = ""
    bucket: str = ""
    key: str = ""
    tag: str = ""
    topic: str = ""
    output_bucket: str = ""
    output_prefix: str = ""


def details_of(job: Job) -> TextractDetails:
    return msgspec.convert(job.details, TextractDetails)


def job_request(details: TextractDetails, features: list[str], priority: int) -> JobRequest:
    outputs = ["text", *(feature.lower() for feature in features if feature != "LAYOUT")]
    if details.operation in calls.EXPENSE_OPERATIONS:
        outputs.append(EXPENSES)
    else:
        outputs.append("blocks" if "LAYOUT" in features else PLAIN_BLOCKS)
    stored = msgspec.to_builtins(details)
    return JobRequest(
        protocols.TEXTRACT, Options(tuple(outputs)), priority, reference=details.tag, details=stored
    )


def is_for_textract(job: Job) -> bool:
    """False for a job that was resubmitted for other outputs than its operation gives."""
    if job.protocol != protocols.TEXTRACT:
        return False
    if details_of(job).operation in calls.EXPENSE_OPERATIONS:
        return job.options.wants(EXPENSES)
    return job.options.wants("blocks", PLAIN_BLOCKS)


def job_id_of(job: Job) -> str:
    """The nonce keeps ids apart in the buckets and tables of a user who has several servers."""
    return f"{details_of(job).nonce}{job.pk:0{NUMBER_DIGITS}x}"


def number_in(job_id: str) -> int | None:
    with suppress(ValueError):
        return int(job_id[-NUMBER_DIGITS:], 16)
    return None


def output_folder(job: Job) -> str:
    return keys.join(details_of(job).output_prefix, job_id_of(job))


def next_token(job_id: str, offset: int) -> str:
    return _signer(job_id).sign(str(offset))


def offset_in(job_id: str, token: str) -> int:
    try:
        return int(_signer(job_id).unsign(token))
    except signing.BadSignature:
        raise TextractError(
            ErrorType.INVALID_PARAMETER, "NextToken is not one that this job gave."
        ) from None


def _signer(job_id: str) -> signing.Signer:
    return signing.Signer(salt=f"{protocols.TEXTRACT}.{job_id}")

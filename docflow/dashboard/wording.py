"""The service's terms in the words that staff use."""

from importlib.resources import files

from docflow.jobs.models import Job
from docflow.jobs.protocols import PROTOCOLS

STATES: dict[str, str] = {
    Job.Status.QUEUED: "Waiting",
    Job.Status.RUNNING: "Running",
    Job.Status.DONE: "Done",
    Job.Status.FAILED: "Failed",
    Job.Status.STOPPED: "Stopped",
}

PROTOCOL_LABELS = {name: protocol.label for name, protocol in PROTOCOLS.items()}

_LANGUAGE_ROWS = (files("docflow") / "cli" / "languages.tsv").read_text("utf-8").splitlines()
LANGUAGES = dict(row.split("\t")[:2] for row in _LANGUAGE_ROWS)

# The labels whose own spelling would puzzle a reader.
ENTITY_KINDS = {
    "CARDINAL": "Number",
    "FAC": "Building",
    "GPE": "Place",
    "LOC": "Place",
    "MISC": "Other",
    "NORP": "Group",
    "ORG": "Organisation",
    "PER": "Person",
}

# Other errors are already written for whoever sent the file.
ERRORS = {
    "engine_error": "The reader met something in this file that it could not handle.",
    "engine_crashed": "The reader crashed on this file.",
    "out_of_memory": "This file needs more memory than a worker may use.",
    "worker_lost": "The worker was shut off or lost its connection. The file is not at fault.",
    "password_required": "This PDF is locked.",
    "wrong_password": "The password does not open this PDF.",
}
REMEDIES = {
    "password_required": "Choose Resubmit and enter its password.",
    "wrong_password": "Choose Resubmit and enter it again.",
}


def language_name(code: str) -> str:
    return LANGUAGES.get(code, code)


def duration(seconds: float) -> str:
    if seconds < 1:
        return "under a second"
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} h"


def counted(count: int | None, noun: str) -> str:
    return f"{count or 0:,} {noun}{'' if count == 1 else 's'}"

"""The service's terms in the words that staff use."""

from importlib.resources import files

from docflow.jobs.models import Job

STATES: dict[str, str] = {
    Job.Status.QUEUED: "Waiting",
    Job.Status.RUNNING: "Running",
    Job.Status.DONE: "Done",
    Job.Status.FAILED: "Failed",
    Job.Status.STOPPED: "Stopped",
}

DOORS = {
    "dashboard": "Dashboard",
    "api": "REST API",
    "watch": "Watched folder",
    "ocr-service": "OCR service",
    "textract": "Textract",
    "enhancer": "Textract Enhancer",
    "nlpipe": "NLPipe",
}

OUTPUTS = {
    "pdf": "Searchable PDF",
    "pdfa": "PDF/A for archives",
    "text": "Text",
    "tables": "Tables",
    "forms": "Form fields",
    "markdown": "Markdown",
    "blocks": "Textract blocks",
}

_LANGUAGE_ROWS = (files("docflow") / "cli" / "languages.tsv").read_text().splitlines()
LANGUAGES = dict(row.split("\t")[:2] for row in _LANGUAGE_ROWS)

RESULTS = {
    "searchable.pdf": "Searchable PDF",
    "text.txt": "Text",
    "tables.xlsx": "Tables for Excel",
    "document.md": "Markdown",
    "lines.json": "Lines with positions",
    "tables.json": "Tables as data",
    "forms.json": "Form fields",
    "blocks.json": "Textract blocks",
    "entities.json": "Names and places",
}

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
    "password_required": "This PDF is locked. Choose Resubmit and enter its password.",
    "wrong_password": "The password does not open this PDF. Choose Resubmit and enter it again.",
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

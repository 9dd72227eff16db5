"""The protocols by which a job can come, and what each does when one of its jobs ends.

The handlers belong to higher layers, so they are named here and not imported.
"""

from pkgutil import resolve_name
from typing import NamedTuple

from docflow.jobs.models import Job

DASHBOARD, API, WATCH, NLPIPE = "dashboard", "api", "watch", "nlpipe"
OCR_SERVICE, TEXTRACT, ENHANCER = "ocr-service", "textract", "enhancer"


class JobProtocol(NamedTuple):
    label: str  # what staff see
    on_end: tuple[str, ...] = ()  # functions of the job, which put messages in the outbox
    on_decision: tuple[str, ...] = ()  # likewise, of an invoice that a person has decided on


WRITE_BESIDE_FILE = "docflow.watch.results:post_results"
PROTOCOLS = {
    DASHBOARD: JobProtocol("Dashboard"),
    API: JobProtocol("REST API", ("docflow.api.webhooks:post_webhook",)),
    WATCH: JobProtocol(
        "Watched folder", (WRITE_BESIDE_FILE,), ("docflow.watch.decisions:post_invoice",)
    ),
    OCR_SERVICE: JobProtocol("OCR service", ("docflow.compat.ocr_service.callback:post_callback",)),
    TEXTRACT: JobProtocol("Textract", ("docflow.compat.textract.completion:post_completion",)),
    # A watched folder can make the Enhancer's jobs too.
    ENHANCER: JobProtocol(
        "Textract Enhancer", (WRITE_BESIDE_FILE, "docflow.compat.enhancer.results:post_results")
    ),
    NLPIPE: JobProtocol("NLPipe"),
}
ON_EVERY_END = (
    "docflow.invoices.intake:store_invoices",
    "docflow.operations.counters:count",
    "docflow.operations.digest:note_failure",
)
REPEAT_EVENTS = "docflow.invoices.notifications:announce_again"


def on_end(job: Job) -> None:
    """Call this in the transaction that makes the job done or failed."""
    for handler in ON_EVERY_END:
        resolve_name(handler)(job)
    post_messages(job)


def post_messages(job: Job) -> None:
    for handler in PROTOCOLS[job.protocol].on_end:
        resolve_name(handler)(job)


def repeat_events(job: Job) -> None:
    resolve_name(REPEAT_EVENTS)(job)


def import_handlers() -> None:
    """Import the handlers' modules, which define the message types that any process may decode."""
    for protocol in PROTOCOLS.values():
        for handler in (*protocol.on_end, *protocol.on_decision):
            resolve_name(handler)

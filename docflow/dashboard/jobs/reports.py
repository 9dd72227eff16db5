"""What staff are told after an action. Only what has really happened is shown as a success."""

from collections import Counter
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest

from docflow.dashboard.wording import counted
from docflow.jobs.control import Outcome


class ActionReport(NamedTuple):
    """How an action went for one job. `sentence` and `logged_as` may quote the form's fields."""

    level: int
    sentence: str  # {jobs} stands for "3 jobs"
    logged_as: str = ""  # for the activity log; empty if nothing changed
    reason: str = ""  # shown as it is


def done(logged_as: str) -> ActionReport:
    return ActionReport(messages.SUCCESS, f"{logged_as} {{jobs}}.", logged_as)


def skipped(description: str) -> ActionReport:
    return ActionReport(messages.WARNING, f"Skipped {{jobs}} {description}")


def failed(reason: str) -> ActionReport:
    return ActionReport(messages.WARNING, "Skipped {jobs}.", reason=reason)


RESUBMITTED = done("Resubmitted")
DELETED = done("Deleted")
ALREADY_DELETED = skipped("that had already been deleted.")
ALREADY_RESUBMITTED = skipped("that had already been resubmitted. See the newer job.")
OUTCOMES = {
    Outcome.STOPPED: done("Stopped"),
    Outcome.DELIVERY_HELD: done("Held the delivery of"),
    Outcome.ALREADY_STOPPED: skipped("that had been stopped."),
    Outcome.ALREADY_ENDED: skipped("that had already ended."),
    Outcome.RESUMED: done("Resumed"),
    Outcome.DELIVERY_RELEASED: done("Released the delivery of"),
    Outcome.FLAG_CLEARED: ActionReport(
        messages.INFO,
        "Cleared the stop flag of {jobs} that had ended. To run a job again, resubmit it.",
        "Cleared the stop flag of",
    ),
    Outcome.NOT_STOPPED: skipped(
        "that had not been stopped. To run a failed job again, resubmit it."
    ),
    Outcome.PRIORITY_CHANGED: done("Gave priority {priority} to"),
    Outcome.SAME_PRIORITY: ActionReport(messages.INFO, "{jobs} already had priority {priority}."),
    Outcome.DELIVERY_QUEUED: ActionReport(
        messages.INFO,
        "Queued {jobs} to be sent again. Each shows “Delivered” once its receiver accepts it.",
        "Re-communicated",
    ),
    Outcome.ALREADY_SENDING: skipped(
        "whose receiver has not answered the present attempt. If that fails, "
        "another follows by itself."
    ),
}


def add_messages(request: HttpRequest, counts: Counter[ActionReport], **fields: Any) -> None:
    for report, count in counts.items():
        sentence = report.sentence.format(jobs=counted(count, "job"), **fields)
        messages.add_message(request, report.level, f"{sentence} {report.reason}".strip())

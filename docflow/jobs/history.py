"""Keep how each attempt ended."""

from docflow.jobs import orphans
from docflow.jobs.models import Attempt, Task
from docflow.pipeline.schedule import Failure


def note(task: Task, outcome: str, failure: Failure | None = None) -> None:
    """Record an attempt that failed or was interrupted, and have its files deleted."""
    orphans.note(f"{task.key_prefix}*")
    attempt(task, outcome, failure).save()


def attempt(task: Task, outcome: str, failure: Failure | None = None) -> Attempt:
    """`task` must have been loaded after its claim, which is when the database dated it."""
    assert task.claimed_at
    return Attempt(
        job_id=task.job_id,
        step=task.step,
        first_page=task.first_page,
        last_page=task.last_page,
        number=task.attempts,
        worker=task.holder,
        outcome=outcome,
        error_code=failure.code if failure else "",
        error_message=failure.message if failure else "",
        started_at=task.claimed_at,
    )

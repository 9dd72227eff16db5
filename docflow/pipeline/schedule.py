"""What follows each step, for the service's queue and for `docflow process` alike.

A document is opened, then each of its pages is read, and then its outputs are assembled.
"""

from enum import Enum, auto
from typing import NamedTuple


class Failure(NamedTuple):
    code: str
    message: str
    permanent: bool = False  # another attempt would end the same way
    ends_job: bool = False  # so would the job's other tasks


class Next(Enum):
    RETRY = auto()
    SKIP_PAGE = auto()  # the page is named in a warning, and the rest is delivered
    FAIL_JOB = auto()


def after_failure(failure: Failure, is_read: bool, has_attempts_left: bool) -> Next:
    if has_attempts_left and not failure.permanent:
        return Next.RETRY
    return Next.SKIP_PAGE if is_read and not failure.ends_job else Next.FAIL_JOB


def after_reading(page_count: int, unread_count: int, first: Failure | None) -> Failure | None:
    """The job's failure, given that of its first unread page. With None, assembly follows."""
    if not first or unread_count < page_count:
        return None
    return first._replace(message=f"No page could be read. {first.message}")


def timed_out(seconds: float, setting: str = "DOCFLOW_TASK_TIMEOUT") -> Failure:
    named = f" ({setting})" if setting else ""
    return Failure("timeout", f"It took longer than {seconds:g} seconds{named}.")

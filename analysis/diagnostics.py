"""What the analysis reports about itself: steps that failed, and the decisions that it made."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import Struct

from ocr.page import Box, Line, Notice, Page, Word

logger = logging.getLogger(__name__)


class Decision(Struct):
    kind: str  # "table", "field", "key" or "signature"
    box: Box
    kept: bool
    reason: str  # the name of the filter, a colon, and what it means
    details: dict[str, object]


# `docflow inspect` sets this to a list. Otherwise nothing is recorded.
decisions: ContextVar[list[Decision] | None] = ContextVar("decisions", default=None)


def record(kind: str, at: Box | list[Word], kept: bool, reason: str, **details: object) -> None:
    if (made := decisions.get()) is not None:
        box = at if isinstance(at, Box) else Line(at).box
        made.append(Decision(kind, box, kept, reason, details))


@contextmanager
def warn_on_error(page: Page, step: str) -> Iterator[None]:
    """Turn an exception into a warning on the page. `step` completes "docflow could not ..."."""
    try:
        yield
    except OSError:
        raise  # a fault of the machine, which another attempt may not meet
    except Exception as error:
        logger.exception("Could not %s on page %d", step, page.number)
        message = (
            f"docflow could not {step} on page {page.number} because of an internal error "
            f"({type(error).__name__}). The page's text is kept."
        )
        page.warnings.append(Notice("analysis_failed", message, page.number))

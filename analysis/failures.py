"""Keep an error in one step of the analysis from costing a page its text or its other results."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ocr.page import Notice, Page

logger = logging.getLogger(__name__)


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

"""Make a page's search entry, no larger than the database can store."""

from docflow.core import database
from docflow.search import index
from docflow.search.models import Entry
from ocr import Notice

SHRINK_MARGIN = 0.9  # the number of tokens does not fall in exact proportion to the text


def storable_entry(job_id: int, client_id: int, page: int, text: str) -> tuple[Entry, list[Notice]]:
    """Return the entry, with a warning if it has only the start of the text."""
    entry, warnings = index.entry(job_id, client_id, page, text), []
    # The size is doubled because escaping can double a text.
    while (size := 2 * len(f"{entry.tokens}{entry.text}".encode())) > database.SAFE_BYTES:
        if (share := database.max_value_bytes() / size) >= 1:
            break
        text = text[: int(len(text) * share * SHRINK_MARGIN)]
        entry = index.entry(job_id, client_id, page, text)
        message = (
            f"Page {page} has more text than the database stores in one row, so search finds only "
            "its start (on MySQL, raise max_allowed_packet). The results have all of the text."
        )
        warnings = [Notice("page_partly_indexed", message, page)]
    return entry, warnings

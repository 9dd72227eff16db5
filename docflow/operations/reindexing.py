"""Rebuild the search entries that an older docflow, or another kind of database, wrote.

Each entry is replaced in place, the newest first, so every page can be found throughout. Machines
that do this at the same time write the same values.
"""

import logging

import msgspec
from django.core.files.storage import default_storage

from docflow.core.database import throttled, transactional
from docflow.jobs.indexing import storable_entry
from docflow.jobs.models import StoredPage
from docflow.pipeline.steps import decode_page
from docflow.search import index
from docflow.search.models import Entry, IndexState
from docflow.search.passages import page_text

logger = logging.getLogger(__name__)

PAGES_IN_A_STEP = 20  # other writers wait for one step's transaction at most
ABOVE_EVERY_ID = 2**63 - 1


def rebuild_stale_entries() -> None:
    """Use half of the time at most. After an error, the next call resumes the work."""
    has_more = True
    while has_more:
        with throttled(1):
            has_more = rebuild_some()


def rebuild_some() -> bool:
    """Return whether any may be left."""
    fresh = {"format": index.current_format(), "stale_below": ABOVE_EVERY_ID}
    state, _ = IndexState.objects.get_or_create(id=1, defaults=fresh)
    if state.format != fresh["format"]:
        IndexState.objects.filter(format=state.format).update(**fresh)
        return True
    if not state.stale_below:
        return False
    stale = list(Entry.objects.filter(id__lt=state.stale_below).order_by("-id")[:PAGES_IN_A_STEP])
    rebuilt = [storable_entry(old.job_id, old.client_id, old.page, _text(old))[0] for old in stale]
    changed = [
        new
        for old, new in zip(stale, rebuilt, strict=True)
        if (old.tokens, old.text) != (new.tokens, new.text)
    ]
    _record(changed, stale[-1].id if stale else 0)
    if not stale:
        logger.info("The search index is up to date.")
    return bool(stale)


def _text(entry: Entry) -> str:
    """From the stored page, which has the words' boxes. If that is lost, the entry's own text."""
    pages = StoredPage.objects.filter(job=entry.job_id, number=entry.page).exclude(key="")
    if not (stored := pages.first()):
        return entry.text
    try:
        with default_storage.open(stored.key) as file:
            return page_text(decode_page(file.read())).text
    except (FileNotFoundError, msgspec.DecodeError):
        return entry.text


@transactional
def _record(entries: list[Entry], stale_below: int) -> None:
    """Use updates, which cannot recreate a page that was deleted meanwhile."""
    IndexState.objects.filter(stale_below__gt=stale_below).update(stale_below=stale_below)
    for entry in reversed(entries):  # FTS5 starts a new segment whenever an id is lower
        Entry.objects.filter(pk=entry.pk).update(tokens=entry.tokens, text=entry.text)

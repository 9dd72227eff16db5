"""Entries that an older docflow or the other kind of database wrote."""

import pytest
from django.core.files.storage import default_storage
from django.db import connection

from docflow.jobs import control
from docflow.operations import reindexing
from docflow.search import index, query
from docflow.search.models import Entry, IndexState
from docflow.search.query import search
from docflow.search.tokens import tokens
from tests.docflow.search.pages import ADDRESSES, laid_out, store

pytestmark = pytest.mark.django_db(transaction=True)

PAGE = laid_out([*ADDRESSES, (), (), ("INV-2024-07 請求書 3,259.68",)])
OLD_QUERIES = ['"harbour road"', "INV-2024-07", "請求書"]
NEW_QUERIES = ['"trading company"', "3259.68"]


@pytest.fixture
def jobs(submit, monkeypatch):
    """Three jobs, indexed as the first version did on SQLite: line by line, with no word pairs."""
    monkeypatch.setattr(query, "RECENT_PAGES", 0)
    monkeypatch.setattr(reindexing, "PAGES_IN_A_STEP", 2)
    made = [submit() for _ in range(3)]
    for job in made:
        store(job, PAGE)
    codes = " ".join(token.code for token in tokens(PAGE.page.text))
    Entry.objects.update(text=PAGE.page.text, tokens=f" {codes} ")
    IndexState.objects.all().delete()
    return made


def counts(queries):
    return [len(search(asked)) for asked in queries]


def test_old_pages_are_found_while_they_are_rebuilt_and_better_afterwards(jobs):
    assert counts(OLD_QUERIES + NEW_QUERIES) == [3, 3, 3, 0, 0]
    assert reindexing.rebuild_some()
    assert counts(OLD_QUERIES + NEW_QUERIES) == [3, 3, 3, 2, 2]

    reindexing.rebuild_stale_entries()

    assert counts(OLD_QUERIES + NEW_QUERIES) == [3] * 5
    assert index.all_have_bigrams() == (connection.vendor == "mysql")
    assert not reindexing.rebuild_some()


def test_pages_restored_from_the_other_kind_of_database_are_found_and_rebuilt(jobs):
    other = "sqlite" if connection.vendor == "mysql" else "mysql"
    IndexState.objects.create(format=f"{index.VERSION}-{other}", stale_below=0)
    assert counts(OLD_QUERIES) == [3, 3, 3]

    reindexing.rebuild_stale_entries()

    assert counts(OLD_QUERIES + NEW_QUERIES) == [3] * 5


def test_a_lost_page_keeps_its_text_and_an_outage_skips_none(jobs, monkeypatch):
    default_storage.delete(jobs[0].stored_pages.get().key)

    def unavailable(key):
        raise ConnectionError

    with monkeypatch.context() as outage:
        outage.setattr(default_storage, "open", unavailable)
        with pytest.raises(ConnectionError):
            reindexing.rebuild_stale_entries()
    reindexing.rebuild_stale_entries()

    assert counts(OLD_QUERIES + NEW_QUERIES) == [3, 3, 3, 2, 3]


def test_a_job_that_is_deleted_during_a_step_stays_deleted(jobs, monkeypatch):
    record = reindexing._record

    def delete_first(*arguments):
        control.delete(jobs[2].pk)
        record(*arguments)

    monkeypatch.setattr(reindexing, "_record", delete_first)
    reindexing.rebuild_some()

    assert [hit.job_id for hit in search("harbour")] == [jobs[1].pk, jobs[0].pk]

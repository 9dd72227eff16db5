import pytest
from django.db import OperationalError

from docflow.accounts.models import Client
from docflow.core.database import transactional
from docflow.search import index
from docflow.search.models import Entry


def failing_once(error):
    errors = [error]

    @transactional
    def add_client():
        Client.objects.create(name="once")
        if errors:
            raise errors.pop()

    return add_client


def test_a_deadlocked_transaction_is_undone_and_run_again(transactional_db):
    failing_once(OperationalError(1213, "Deadlock found"))()
    assert Client.objects.count() == 1


def test_other_database_errors_are_not_retried(transactional_db):
    with pytest.raises(OperationalError):
        failing_once(OperationalError(2006, "Server has gone away"))()
    assert Client.objects.count() == 0


def test_search_entries_may_together_exceed_mysqls_packet(transactional_db):
    index.add(Entry(id=id, client_id=1, tokens="", text=" " * 2**20) for id in range(1, 18))
    assert Entry.objects.count() == 17

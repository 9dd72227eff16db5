import pytest
from django.db import OperationalError

from docflow.accounts.models import Client
from docflow.database import transactional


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

from contextlib import suppress

import pytest
from django.db import DatabaseError, IntegrityError, OperationalError, transaction

from docflow import plain
from docflow.accounts.models import Client
from docflow.database import transactional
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


def entry(id, text=""):
    return Entry(id=id, client_id=1, tokens="", text=text)


def test_plain_writes_are_seen_by_the_next_query_and_stay_text(transactional_db):
    text = "100% 'sure'; DROP TABLE search_entry; -- %s \\ 🦓"

    @transactional
    def add():
        plain.insert(entry(1, text))
        return Entry.objects.get().text

    assert add() == text == plain.first(Entry, "id = %s", 1).text


def test_a_plain_write_that_fails_undoes_its_transaction_and_no_other(transactional_db):
    @transactional
    def add(*ids):
        for id in ids:
            plain.insert(entry(id))

    with pytest.raises(IntegrityError):
        add(1, 2, 1, 3)
    add(4)
    assert [one.pk for one in Entry.objects.all()] == [4]


def test_plain_writes_go_with_a_transaction_that_raises(transactional_db):
    @transactional
    def add():
        plain.insert(entry(1))
        raise ValueError

    with pytest.raises(ValueError):
        add()
    assert not Entry.objects.exists()


def test_a_failed_plain_write_is_not_taken_for_the_failure_of_a_later_savepoint(transactional_db):
    @transactional
    def add():
        plain.insert(entry(1))
        plain.insert(entry(1))
        with suppress(IntegrityError), transaction.atomic():
            entry(2).save(force_insert=True)

    with pytest.raises(DatabaseError):
        add()
    assert not Entry.objects.exists()


def test_plain_writes_may_together_exceed_mysqls_packet(transactional_db):
    @transactional
    def add():
        plain.insert(*(entry(id, " " * 2**20) for id in range(1, 18)))

    add()
    assert Entry.objects.count() == 17


def test_a_statement_after_plain_writes_gives_its_own_count_and_id(transactional_db):
    with transaction.atomic():
        plain.insert(entry(1), entry(2))
        assert Entry.objects.filter(pk=2).update(text="changed") == 1
        plain.insert(entry(3))
        client = Client.objects.create(name="later")
    assert client.pk == Client.objects.get().pk

from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

RIGHT = "the right phrase"


@pytest.fixture(autouse=True)
def people(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    for name in ("first", "second"):
        User.objects.create_superuser(name, password=RIGHT)


def logs_in(browser, name, password=RIGHT):
    reply = browser.post("/admin/login/", {"username": name, "password": password})
    browser.cookies.pop("sessionid", None)
    return reply.status_code == 302


def guess(browser, name):
    for _ in range(5):
        assert not logs_in(browser, name, "wrong")


def test_wrong_passwords_pause_one_name_from_one_address_for_a_while(client):
    guess(client, "first")

    paused = client.post("/admin/login/", {"username": "first", "password": RIGHT})
    assert (paused.status_code, "paused for up to 10 min" in paused.text) == (429, True)
    assert logs_in(client, "second")

    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=11))
    assert logs_in(client, "first")


def test_another_address_is_not_paused(client):
    guess(client, "first")

    assert logs_in(Client(REMOTE_ADDR="127.0.0.2"), "first")


def test_a_stranger_behind_the_same_proxy_cannot_lock_out_a_known_browser(client):
    assert logs_in(client, "first")

    for name in ("first", "second"):
        guess(Client(), name)

    assert logs_in(client, "first")
    assert not logs_in(client, "second"), "it is known under the first name only"


def test_a_known_browser_is_throttled_too(client):
    assert logs_in(client, "first")

    guess(client, "first")

    assert not logs_in(client, "first")


def test_the_addresses_of_one_ipv6_subscriber_count_as_one():
    guess(Client(REMOTE_ADDR="2001:db8::1"), "first")

    assert not logs_in(Client(REMOTE_ADDR="2001:db8::2"), "first")
    assert logs_in(Client(REMOTE_ADDR="2001:db8:0:1::1"), "first")

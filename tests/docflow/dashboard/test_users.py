import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.db import connections

from docflow.accounts.models import Activity
from tests.docflow.dashboard.pages import opened, without

ROOT = Path(__file__).parents[3]
OLD, NEW = "the old long phrase", "the new long phrase"


@pytest.fixture(autouse=True)
def quick_hashing(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def user(administrator):
    """The administrator, with a password."""
    user = User.objects.get()
    user.set_password(OLD)
    user.save()
    administrator.force_login(user)
    return user


def test_administrators_need_their_old_password_for_a_new_one(administrator, user):
    form = {"password1": NEW, "password2": NEW}

    response = administrator.post(f"/admin/auth/user/{user.pk}/password/", form)

    assert User.objects.get().check_password(OLD)
    assert response.url == "/admin/password_change/"


def test_a_change_of_ones_own_password_is_recorded(administrator, user):
    form = {"old_password": OLD, "new_password1": NEW, "new_password2": NEW}

    administrator.post("/admin/password_change/", form | {"old_password": "a guess"})
    administrator.post("/admin/password_change/", form)

    assert User.objects.get().check_password(NEW)
    entry = Activity.objects.values_list("username", "action", "subject", "changes").get()
    assert entry == ("administrator", "Changed password", "administrator", None)


def test_a_double_click_on_ones_own_password_says_that_it_has_changed(administrator, user):
    address = "/admin/password_change/"
    form = opened(administrator, address)
    form |= {"old_password": OLD, "new_password1": NEW, "new_password2": NEW}
    administrator.post(address, form)
    administrator.cookies.pop("messages", None)  # a browser discards the first click's response

    assert "Your password has been changed." in administrator.post(address, form, follow=True).text


def test_a_new_password_does_not_undo_a_change_made_meanwhile(administrator, monkeypatch):
    clerk, set_password = User.objects.create(username="clerk"), User.set_password

    def turned_off_while_hashing(user, password):
        User.objects.filter(pk=user.pk).update(is_active=False)
        set_password(user, password)

    monkeypatch.setattr(User, "set_password", turned_off_while_hashing)
    form = {"password1": NEW, "password2": NEW}
    administrator.post(f"/admin/auth/user/{clerk.pk}/password/", form)

    clerk.refresh_from_db()
    assert (clerk.check_password(NEW), clerk.is_active) == (True, False)


def test_turning_a_user_off_and_on_ends_their_sessions(administrator, staff):
    browser = staff("viewer")
    address = f"/admin/auth/user/{User.objects.get(username='viewer').pk}/change/"

    administrator.post(address, without(opened(administrator, address), "is_active"))
    administrator.post(address, opened(administrator, address) | {"is_active": "on"})

    assert User.objects.get(username="viewer").is_active
    assert browser.get("/admin/jobs/").status_code == 302
    assert administrator.get("/admin/jobs/").status_code == 200


def test_a_user_is_not_renamed_to_anothers_name_in_another_case(administrator, staff):
    staff("viewer")
    address = f"/admin/auth/user/{User.objects.get(username='viewer').pk}/change/"

    form = opened(administrator, address) | {"username": "Administrator"}

    assert "Another user has this name: administrator" in administrator.post(address, form).text


def test_the_manuals_command_lifts_a_pause(client, db, monkeypatch):
    client.post("/admin/login/", {"username": "clerk", "password": "a guess"})
    assert AccessAttempt.objects.count() == 1
    line = re.search(r".*axes_reset.*", (ROOT / "docs/administration.md").read_text())[0]
    python, *words = shlex.split(line)
    monkeypatch.setattr(sys, "argv", words)
    monkeypatch.setattr(connections, "close_all", lambda: None)  # the test's transaction goes on
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "")

    runpy.run_path(str(ROOT / words[0]), run_name="__main__")

    assert python == ".venv/bin/python", "`make run` installs Django nowhere else"
    assert not AccessAttempt.objects.exists()

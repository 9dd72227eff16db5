import pytest
from django.contrib.auth.models import User

from docflow.accounts.models import Client
from docflow.dashboard import roles
from docflow.watch.models import Watch
from tests.docflow.dashboard.pages import opened, without


@pytest.fixture
def address(owner, settings, tmp_path):
    settings.BUCKETS = [f"{name}={tmp_path / name}" for name in "abcd"]
    for name in "abcd":
        (tmp_path / name).mkdir()
    Client.objects.update(buckets=["a", "b"])
    return f"/admin/accounts/client/{owner.pk}/change/"


def test_a_stale_form_leaves_a_client_turned_off(administrator, address):
    stale = opened(administrator, address)
    administrator.post(address, without(opened(administrator, address), "is_active"))

    administrator.post(address, stale | {"keep_days": 9})

    assert Client.objects.values_list("is_active", "keep_days").get() == (False, 9)


def test_each_tick_is_merged_by_itself(administrator, address):
    stale = opened(administrator, address)
    Client.objects.update(buckets=["b", "c"])

    administrator.post(address, stale | {"buckets": ["a", "d"]})

    assert Client.objects.get().buckets == ["c", "d"]


def test_a_stale_form_that_is_refused_comes_back_with_the_present_values(administrator, address):
    stale = opened(administrator, address)
    Client.objects.update(is_active=False)

    form = administrator.post(address, stale | {"keep_days": 0}).context["adminform"].form

    assert (list(form.errors), form["is_active"].value()) == (["keep_days"], False)


def test_a_stale_form_gives_back_no_role_and_no_session(administrator, staff):
    browser, user = staff("operator"), User.objects.get(username="operator")
    address = f"/admin/auth/user/{user.pk}/change/"
    stale = opened(administrator, address)
    administrator.post(address, without(stale, "is_active") | {"role": "viewer"})

    administrator.post(address, stale | {"first_name": "Ada"})

    user = User.objects.get(pk=user.pk)
    assert (user.first_name, user.is_active, roles.role_of(user)) == ("Ada", False, "viewer")
    assert browser.get("/admin/jobs/").status_code == 302


def test_a_stale_form_gives_no_watch_back_to_its_former_owner(administrator, address, owner):
    other = Client.objects.create(name="other", buckets=["a"])
    watch = Watch.objects.create(bucket="a", folder="in", owner=owner)
    address = f"/admin/buckets/watch/{watch.pk}/change/"
    stale = opened(administrator, address)
    Watch.objects.update(owner=other)

    administrator.post(address, stale | {"priority": 3})

    assert Watch.objects.values_list("owner", "priority").get() == (other.pk, 3)

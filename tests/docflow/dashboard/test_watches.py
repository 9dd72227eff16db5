"""The form and the list of watched folders."""

import pytest

from docflow.accounts.clients import Credentials, add_client
from docflow.accounts.models import Client
from docflow.watch import owners
from docflow.watch.models import Watch
from tests.docflow.dashboard.pages import opened, without

LIST = "/admin/buckets/watch/"
FORM = {"bucket": "inbox", "is_active": "on", "priority": 0}


@pytest.fixture(autouse=True)
def billing(owner, settings, tmp_path):
    settings.BUCKETS = [f"inbox={tmp_path / 'scans'}"]
    return add_client("billing", Credentials(), buckets=["inbox"], highest_priority=5)


def errors(response):
    assert response.status_code == 200, "The form was accepted"
    return {name: texts[0] for name, texts in response.context["adminform"].form.errors.items()}


def address():
    return f"{LIST}{Watch.objects.get().pk}/change/"


def test_the_list_says_why_files_wait_and_an_edit_keeps_the_owner(administrator):
    administrator.post(f"{LIST}add/", FORM)
    Client.objects.filter(name="billing").update(is_active=False)
    add_client("sales", Credentials(), buckets=["inbox"])

    administrator.post(address(), opened(administrator, address()) | {"priority": 1})
    moved = administrator.post(address(), opened(administrator, address()) | {"folder": "post"})

    assert "The owner billing is turned off." in administrator.get(LIST).text
    assert list(errors(moved)) == ["owner"]
    assert (str(Watch.objects.get()), Watch.objects.get().priority) == ("inbox", 1)


def test_a_new_watch_does_not_inherit_the_owner_of_a_deleted_one(administrator):
    administrator.post(f"{LIST}add/", FORM)
    Watch.objects.all().delete()
    Client.objects.update(buckets=[])
    sales = add_client("sales", Credentials(), buckets=["inbox"])
    administrator.post(f"{LIST}add/", FORM)
    assert owners.owner_of(Watch.objects.get()) == sales


def test_a_named_owner_cannot_be_left_to_chance_again(administrator, billing):
    Watch.objects.create(bucket="inbox", owner=billing)
    assert list(errors(administrator.post(address(), FORM))) == ["owner"]


@pytest.mark.parametrize(("priority", "limit"), [(100, "is 5"), (99999, "32767")])
def test_a_priority_that_would_be_lowered_is_refused(administrator, priority, limit):
    refused = administrator.post(f"{LIST}add/", FORM | {"priority": priority})
    assert limit in errors(refused)["priority"]


def test_the_list_shows_a_priority_that_the_owners_limit_lowers(administrator, billing):
    Watch.objects.create(bucket="inbox", owner=billing, priority=100)
    assert "5 (lowered from 100" in administrator.get(LIST).text


def test_the_form_shows_where_a_bucket_is_and_refuses_a_full_path(administrator, tmp_path):
    paths = {
        "folder": f"{tmp_path}/scans/post/in",
        "output_folder": "/mnt/results",
        "done_folder": r"\\server\scans\done",
    }
    assert f"inbox ({tmp_path}/scans)" in administrator.get(f"{LIST}add/").text
    refused = errors(administrator.post(f"{LIST}add/", FORM | paths))
    assert refused.keys() == paths.keys()
    assert "“post/in”" in refused["folder"]


def test_the_form_refuses_a_loop(administrator):
    Watch.objects.create(bucket="inbox", folder="a", done_folder="b")
    refused = administrator.post(f"{LIST}add/", FORM | {"folder": "b", "done_folder": "a"})
    assert "inbox/b → inbox/a → inbox/b" in errors(refused)["done_folder"]


def test_a_watch_whose_bucket_is_gone_shows_the_problem_and_keeps_its_bucket(administrator):
    Watch.objects.create(bucket="gone", output_folder="out", listed_at="2024-01-01T00:00Z")
    assert "no longer names its bucket" in administrator.get(LIST).text
    administrator.post(address(), without(opened(administrator, address()), "is_active"))
    assert Watch.objects.values_list("bucket", "is_active").get() == ("gone", False)


def test_an_edit_does_not_drop_a_language_that_is_no_longer_installed(administrator):
    Watch.objects.create(bucket="inbox", language="xyz")
    refused = administrator.post(address(), opened(administrator, address()) | {"priority": 1})
    assert "docflow models install xyz" in errors(refused)["language"]


def test_a_form_that_is_sent_twice_adds_one_watch(administrator):
    form = without(opened(administrator, f"{LIST}add/"), "is_active") | {"bucket": "inbox"}
    assert [administrator.post(f"{LIST}add/", form).status_code for _ in range(2)] == [302, 302]
    assert Watch.objects.count() == 1

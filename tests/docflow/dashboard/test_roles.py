import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from docflow.accounts.models import Activity
from docflow.dashboard import roles
from docflow.dashboard.urls import urlpatterns
from docflow.jobs.models import Job

RANKS = list(roles.ROLES)
PAGES = {
    "viewer": ["jobs/", "jobs/{job}/", "jobs/{job}/original", "documents/?q=x", "texts/"],
    "reviewer": [],
    "operator": ["upload/", "upload/progress/"],
    "administrator": [
        "activity/",
        "accounts/client/",
        "accounts/client/{client}/change/",
        "accounts/client/{client}/credentials/new-token/",
        "auth/user/",
        "buckets/watch/",
    ],
}
ACTIONS = {
    "viewer": ["zip"],
    "reviewer": [],
    "operator": ["stop", "resume", "priority", "resubmit", "redeliver"],
    "administrator": ["delete"],
}


@pytest.mark.parametrize("role", RANKS)
def test_a_role_may_do_its_own_work_and_that_of_those_below(submit, staff, role):
    job, browser = submit(), staff(role)

    for needed in RANKS:
        is_refused = RANKS.index(role) < RANKS.index(needed)
        for page in PAGES[needed]:
            response = browser.get(f"/admin/{page}".format(job=job.pk, client=job.client_id))
            assert response.status_code == (403 if is_refused else 200), page
        for action in ACTIONS[needed]:
            response = browser.post("/admin/jobs/act/", {"action": action, "job": job.pk})
            assert (response.status_code == 403) == is_refused, action


@pytest.mark.parametrize("pattern", urlpatterns[1:], ids=lambda pattern: pattern.name)
def test_no_page_opens_without_a_login_or_without_a_role(db, client, pattern):
    address = reverse(f"admin:{pattern.name}", args=[1] * len(pattern.pattern.converters))
    assert client.post(address).url.startswith("/admin/login/")

    client.force_login(User.objects.create(username="nobody", is_staff=True))

    assert client.post(address).status_code == 403


def test_a_bad_upload_is_refused_with_its_reason(owner, staff):
    browser = staff("operator")

    def reason(data, **fields):
        fields["file"] = SimpleUploadedFile("letter.pdf", data)
        return browser.post("/admin/upload/", fields).json()["message"]

    assert "The file is empty" in reason(b"", outputs="pdf")
    assert "Tick at least one" in reason(b"%PDF-")
    assert not Job.objects.exists()


def test_a_change_of_role_takes_effect_and_is_recorded(administrator):
    user = User.objects.create_superuser("founder")
    form = {"username": "founder", "role": "viewer", "is_active": "on"}

    administrator.post(f"/admin/auth/user/{user.pk}/change/", form)

    assert User.objects.get(pk=user.pk).get_all_permissions() == {"jobs.view_job"}
    assert Activity.objects.values_list("action", "subject").get() == ("Changed role", "founder")


def test_a_new_password_is_recorded_without_its_value(administrator):
    user, phrase = User.objects.create(username="clerk"), "a long enough phrase"

    administrator.post(
        f"/admin/auth/user/{user.pk}/password/", {"password1": phrase, "password2": phrase}
    )

    assert Activity.objects.values_list("action", "subject").get() == ("Changed password", "clerk")


def test_administrators_cannot_shut_themselves_out(administrator):
    own = f"/admin/auth/user/{User.objects.get().pk}"

    administrator.post(f"{own}/change/", {"username": "renamed", "role": "viewer"})

    assert administrator.post(f"{own}/delete/", {"post": "yes"}).status_code == 403
    user = User.objects.get()
    assert (user.username, user.is_active, roles.role_of(user)) == (
        "renamed",
        True,
        "administrator",
    )

import re

import pytest
import requests
from django.contrib.auth.models import Permission

from tests.printing import LETTER, typeset
from tests.service import eventually, is_running


@pytest.fixture(scope="module")
def staff(faulty):
    return faulty.log_in()


def test_staff_see_jobs_as_text_and_download_results(faulty, staff):
    job = faulty.api.process(typeset(LETTER), reference="<script>alert(1)</script>")
    jobs = f"{faulty.url}/admin/jobs/job/"

    listing, page = staff.get(jobs).text, staff.get(f"{jobs}{job['id']}/change/").text

    assert all("&lt;script&gt;alert(1)" in html for html in (listing, page))
    link = faulty.url + re.search(r'href="([^"]+/searchable.pdf)"', page)[1]
    assert staff.get(link).content == faulty.api.result(job, "searchable.pdf")
    assert "/admin/login/" in requests.get(link).url
    assert staff.get(faulty.url + re.search(r'href="(/static/[^"]+\.css)"', page)[1]).ok


def test_the_switch_in_the_list_stops_and_resumes_a_running_job(faulty, staff, gate):
    job = faulty.api.submit(gate.document)
    command = gate.wait()

    def save(shown, switch):
        form = {"form-TOTAL_FORMS": 1, "form-INITIAL_FORMS": 1, "form-0-id": job["id"], "_save": 1}
        flag = {"initial-form-0-request_stopped": shown, "form-0-request_stopped": switch}
        assert staff.post(f"{faulty.url}/admin/jobs/job/", form | flag).ok
        return faulty.api.job(job)["stopped"]

    assert save(shown="False", switch="on")
    eventually(lambda: not is_running(command))
    assert save(shown="False", switch=None), "a page loaded before the stop must not undo it"
    gate.open()
    assert not save(shown="True", switch=None)
    assert faulty.api.wait(job)["status"] == "done"


def test_staff_need_permission_to_download_and_to_stop(submit, client, django_user_model):
    job, user = submit(), django_user_model.objects.create(username="clerk", is_staff=True)
    client.force_login(user)
    original = f"/admin/jobs/job/{job.pk}/original"
    assert client.get(original).status_code == 403

    user.user_permissions.add(Permission.objects.get(codename="view_job"))
    client.post("/admin/jobs/job/", {"action": "stop", "_selected_action": job.pk})

    assert client.get(original).getvalue() == b"%PDF-"
    job.refresh_from_db()
    assert not job.is_flagged

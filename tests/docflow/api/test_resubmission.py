import pytest
from drf_spectacular.generators import SchemaGenerator

from docflow.accounts.clients import rotate_token
from docflow.jobs import control
from docflow.jobs.models import Job


def test_a_stopped_jobs_password_is_not_inherited(submit, owner, client):
    job, headers = submit(password="sesame"), {"Authorization": f"Bearer {rotate_token(owner)}"}
    control.stop(job.pk)

    made = client.post(f"/api/v1/jobs/{job.pk}/resubmit/", headers=headers).json()

    assert Job.objects.get(pk=made["id"]).encrypted_password == ""


@pytest.mark.parametrize("action", ["resubmit", "redeliver"])
@pytest.mark.parametrize("details", [{"output_bucket": "out"}, {"source": {"bucket": "out"}}])
def test_a_client_cannot_write_again_to_a_bucket_that_it_has_lost(
    submit, owner, client, action, details
):
    job, headers = submit(), {"Authorization": f"Bearer {rotate_token(owner)}"}
    Job.objects.update(details=details, status="done")

    refused = client.post(f"/api/v1/jobs/{job.pk}/{action}/", headers=headers)

    assert (refused.status_code, refused.json()["error"]["code"]) == (403, "bucket_not_granted")


def test_every_way_to_make_a_job_declares_the_limit_on_unfinished_jobs():
    paths = SchemaGenerator().get_schema(public=True)["paths"]

    for path in ("/api/v1/jobs/", "/api/v1/jobs/{id}/resubmit/"):
        documented = paths[path]["post"]["responses"]["429"]
        assert "too_many_jobs" in documented["description"]
        assert list(documented["headers"]) == ["Retry-After"]

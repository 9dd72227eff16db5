import pytest

from docflow.accounts.clients import Credentials, add_client
from docflow.jobs.models import Job, Text
from docflow.jobs.texts import intake

PAGE = "/admin/texts/"
DELETE = {"module": "test_upper", "action": "delete"}


@pytest.mark.parametrize(("role", "action"), [("viewer", "stop"), ("operator", "delete")])
def test_a_role_cannot_do_more_to_texts_than_to_jobs(owner, staff, role, action):
    intake.submit(owner, "test_upper", {"1": "text"})
    browser = staff(role)
    assert f'value="{action}"' not in browser.get(PAGE).text
    fields = {"module": "test_upper", "action": action, "confirmed": ""}
    assert browser.post(PAGE, fields).status_code == 403
    assert Text.objects.get().state == "waiting"


def test_namespaces_are_told_apart_in_the_export_and_by_the_filter(owner, administrator):
    other = add_client("other", Credentials())
    for client in (owner, other):
        intake.adopt(client, "test_upper", [("1", client.name.upper(), False)])
    exported = administrator.get(f"{PAGE}test_upper.csv").getvalue().decode()
    assert exported.split() == ["namespace,id,result", "other,1,OTHER", "owner,1,OWNER"]

    chosen = {"namespace": other.namespace}
    question = administrator.post(PAGE, DELETE, query_params=chosen)
    administrator.post(PAGE, question.context["fields"], query_params=chosen)
    assert Text.objects.get().job.client == owner


@pytest.mark.parametrize("later_priority", [-1, -2], ids=["in the same job", "in another job"])
def test_texts_that_arrive_after_the_question_are_not_deleted(owner, administrator, later_priority):
    intake.submit(owner, "test_upper", {"1": "counted", "2": "counted too"})
    question = administrator.post(PAGE, DELETE)
    assert "This deletes 2 texts" in question.text
    intake.submit(owner, "test_upper", {"3": "sent later"}, later_priority)

    answer = administrator.post(PAGE, question.context["fields"], follow=True)

    assert list(Text.objects.values_list("name", "job__pages")) == [("3", 1)]
    assert Job.objects.count() == 1
    assert "Kept 1 text that arrived after you were asked." in answer.text

import pytest

from docflow.accounts.clients import Credentials, add_client
from docflow.jobs.models import Text
from docflow.jobs.texts import intake

PAGE = "/admin/texts/"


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
    assert exported.split() == ["namespace,id,result", "owner,1,OWNER", "other,1,OTHER"]

    fields = {"module": "test_upper", "action": "delete", "confirmed": ""}
    administrator.post(PAGE, fields, query_params={"namespace": other.namespace})
    assert Text.objects.get().job.client == owner

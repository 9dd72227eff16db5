import pytest
from urllib3 import encode_multipart_formdata

from docflow.accounts.clients import Credentials, add_client
from docflow.dashboard import roles
from docflow.jobs.models import Job

CALLBACK = {"callbackEndpoint": "http://127.0.0.1:9/", "callbackMethod": "POST", "priority": "0"}
FIELDS = {
    "/api/v1/jobs/": {},
    "/ocr-service/ocr/request": CALLBACK,
    "/admin/upload/": {"outputs": "text"},
}
KEPT = [
    "Q&notes.pdf",
    "Sales&region &amp; &#47;.pdf",
    "Scan at 9.41\u202fAM.pdf",
    "請求書\u3000四月.pdf",
    "نامه\u200cها.pdf",
    '12" pipe; 100%.pdf',
    "the%20%22end%22.pdf",
    f"v1.{'é' * 200}",
]
CHANGED = {"../C:\\scans\\a.pdf": "a.pdf", "a\u202efdp.exe": "afdp.exe"}


@pytest.mark.parametrize("address", FIELDS)
def test_a_file_keeps_the_name_under_which_it_was_sent(owner, client, django_user_model, address):
    credentials, operator = Credentials(), django_user_model(username="operator")
    add_client("sender", credentials)
    roles.create_roles()
    roles.assign(operator, "operator")
    client.force_login(operator)

    for name in [*KEPT, *CHANGED]:
        file = (name, b"%PDF-", "application/pdf")
        body, content_type = encode_multipart_formdata(FIELDS[address] | {"file": file})
        headers = {"Authorization": f"Bearer {credentials.token}"}
        client.generic("POST", address, body, content_type, headers=headers)

    names = list(Job.objects.order_by("id").values_list("file_name", flat=True))
    assert names == [*KEPT, *CHANGED.values()]

"""Mail through the running service."""

from tests.post import mail
from tests.printing import typeset


def test_a_message_is_read_shown_and_resubmitted(service):
    api = service.api
    message = mail("Grüße", [("bill.pdf", typeset(["Invoice 4711"])), ("old.txt", b"K\xf6ln")])
    job = api.process(bytes(message), name="post.eml", outputs="text")
    again = api.wait(api.act(job, "resubmit"))
    for each in (job, again):
        assert (each["pages"], [w["code"] for w in each["warnings"]]) == (3, ["charset_guessed"])
        assert api.result(each, "text.txt").decode().split()[-4:] == [
            "Grüße",
            "Invoice",
            "4711",
            "Köln",
        ]
    picture = service.log_in().get(
        f"{service.url}/admin/jobs/{job['id']}/pages/2.jpg", allow_redirects=False
    )
    assert picture.headers["Content-Type"] == "image/jpeg"

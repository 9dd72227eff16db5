import json

import lxml.html

from docflow.accounts.models import Activity, Client
from docflow.invoices.models import Invoice
from docflow.jobs import submission
from tests.docflow.dashboard.pages import opened
from tests.docflow.invoices.records import doubtful, sound


def change(browser, invoice, action, version=1, **more):
    body = json.dumps({"action": action, "version": version, **more})
    return browser.post(f"/admin/invoices/{invoice.pk}/change/", {"change": body})


def listed(browser, **query):
    page = lxml.html.fromstring(browser.get("/admin/invoices/", query).text)
    return [int(link.get("id").removeprefix("invoice-")) for link in page.xpath("//td/a")]


def test_the_queue_is_counted_on_the_overview_and_starts_with_the_oldest(receive, staff):
    first, passed = receive(doubtful()), receive(sound(number="1", date="2024-01-01"))
    second, viewer = receive(doubtful(number="2", supplier="Other")), staff("viewer")

    overview = lxml.html.fromstring(viewer.get("/admin/").text)

    assert overview.xpath("//a[@id='invoices-to-review']/strong/text()") == ["2"]
    assert listed(viewer) == [first.pk, second.pk]
    assert listed(viewer, q="other") == listed(viewer, cursor=first.pk) == [second.pk]
    assert (
        listed(viewer, tab="ready") == listed(viewer, tab="all", until="2024-06-01") == [passed.pk]
    )
    assert listed(viewer, since="never") == []


def test_an_export_has_what_the_list_shows_and_is_recorded(receive, staff):
    receive(doubtful(number="waits"))
    receive(sound(number="passes"))

    text = staff("viewer").get("/admin/invoices/export.csv?tab=ready").getvalue().decode()

    assert "passes" in text and "waits" not in text
    assert Activity.objects.values_list("username", "action").get() == (
        "viewer",
        "Exported invoices",
    )


def test_a_viewer_sees_an_invoice_and_a_reviewer_decides_on_it(receive, staff):
    invoice, viewer, reviewer = receive(doubtful()), staff("viewer"), staff("reviewer")

    assert "Approve <kbd>" not in viewer.get(f"/admin/invoices/{invoice.pk}/").text
    assert change(viewer, invoice, "approve").status_code == 403
    assert change(reviewer, invoice, "approve").json()["state"]["status"] == "approved"
    assert Invoice.objects.get().decided_by == "reviewer"


def test_a_preview_gives_the_checks_and_saves_nothing(receive, staff):
    invoice = receive(doubtful())

    answer = change(
        staff("reviewer"), invoice, "preview", edits=[{"path": "total", "text": "1190"}]
    )

    assert answer.json()["state"]["failed"] == []
    assert Invoice.objects.values_list("version", "corrected").get() == (1, None)


def test_picked_words_are_read_in_the_documents_notation(receive, staff):
    place = {"page": 1, "box": [1, 2, 3, 4]}
    edits = [
        {"path": "total", "text": "1.190", **place},
        {"path": "date", "text": "3/4/25", **place},
    ]

    answer = change(staff("reviewer"), receive(doubtful()), "correct", edits=edits).json()["state"]

    assert answer["values"]["total"] == {"value": "1190.00", "confidence": 1, **place}
    assert answer["values"]["date"]["value"] == "2025-04-03"


def test_two_people_are_led_to_different_invoices(receive, staff):
    first, second = receive(doubtful()), receive(doubtful(number="2"))
    ann, bob = staff("reviewer"), staff("operator")
    presence = f"/admin/invoices/{first.pk}/presence/"

    assert ann.post(presence).json() == {"colleague": None}
    assert bob.post(presence).json() == {"colleague": "reviewer"}
    assert bob.get("/admin/invoices/next/").url == f"/admin/invoices/{second.pk}/"
    assert bob.get(f"/admin/invoices/next/?after={second.pk}").url == "/admin/invoices/"
    ann.post(presence, {"left": "yes"})
    assert bob.get(f"/admin/invoices/next/?after={second.pk}").url == f"/admin/invoices/{first.pk}/"


def test_an_invoices_text_is_not_taken_for_markup(receive, staff):
    markup, reviewer = "<i>x</i></script>", staff("reviewer")
    invoice = receive(doubtful(supplier=markup, supplier_tax_id=markup), name="<i>.pdf")
    change(reviewer, invoice, "correct", edits=[{"path": "number", "text": markup}])

    parts = change(reviewer, invoice, "reject", 2, note=markup).json()["state"]["parts"]

    pages = [reviewer.get(f"/admin/invoices/{end}").text for end in (f"{invoice.pk}/", "?tab=all")]
    assert not any("<i>" in text for text in (*pages, *parts.values()))


def test_a_clients_invoice_webhook_is_checked_and_saved(owner, staff):
    browser, address = staff("administrator"), f"/admin/accounts/client/{owner.pk}/change/"

    refused = browser.post(address, opened(browser, address) | {"invoice_webhook_url": "erp"})
    browser.post(address, opened(browser, address) | {"invoice_webhook_url": "http://127.0.0.1/x"})

    assert list(refused.context["adminform"].form.errors) == ["invoice_webhook_url"]
    assert Client.objects.get(pk=owner.pk).invoice_webhook_url == "http://127.0.0.1/x"


def test_a_file_without_an_invoice_is_listed_and_can_be_entered_by_hand(
    receive, send, finish, staff
):
    receive(sound(), name="found.pdf")
    job, reviewer = send(name="missed.pdf"), staff("reviewer")
    finish()
    listing = reviewer.get("/admin/invoices/none/").text
    assert "missed.pdf" in listing and "found.pdf" not in listing

    first, again = (reviewer.post(f"/admin/jobs/{job.pk}/invoice/").url for _ in range(2))

    blank = job.invoices.get()
    assert first == again == f"/admin/invoices/{blank.pk}/"
    assert (blank.status, blank.record.checks[0].code) == ("review", "missing")
    assert "missed.pdf" not in reviewer.get("/admin/invoices/none/").text


def test_a_file_with_an_unread_attachment_is_listed_until_it_is_read_again(receive, finish, staff):
    job, reviewer = receive(sound(), name="post.eml").job, staff("reviewer")
    job.warnings = [{"code": "member_unread", "message": "locked.pdf was not read"}]
    job.save(update_fields=["warnings"])
    assert "locked.pdf was not read" in reviewer.get("/admin/invoices/none/").text

    submission.resubmit(job)
    finish(sound())

    assert "post.eml" not in reviewer.get("/admin/invoices/none/").text

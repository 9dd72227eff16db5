import csv
from itertools import count

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from docflow.client import Client, Error
from tests.docflow.invoices.documents import printed
from tests.printing import typeset

pytestmark = pytest.mark.browser

NUMBERS = (f"INV-{number}" for number in count(7001))


@pytest.fixture(scope="module")
def accounts(service):
    return service.add_client("accounts")


@pytest.fixture
def program(accounts):
    with Client(accounts.service.url, accounts.credentials["token"]) as client:
        yield client
        for job in list(client.jobs()):
            client.delete(job)


def doubtful(program, pages=1, **fields):
    """Invoices whose printed total is not their net plus their tax."""
    pdf = typeset(*(printed(next(NUMBERS), total="1,280.00") for _ in range(pages)))
    job = program.process(pdf, outputs="invoices", **fields)
    return list(program.invoices(job=job, status=["review"]))[::-1]


def test_a_doubtful_invoice_is_corrected_and_approved_without_the_mouse(
    service, accounts, program, receiver, visit, tmp_path
):
    first, second = doubtful(program, 2, callback_url=receiver.url)
    page = visit(service, f"invoices/?job={first['job']}")
    page.expected_errors.append("400")
    total, keys = page.get_by_label("Total", exact=True), page.keyboard

    page.get_by_role("link", name="Start reviewing").press("Enter")
    expect(page.locator("#checks")).to_contain_text("1200.00, not 1280.00")
    expect(total).to_be_focused()
    expect(page.locator("rect.doubtful.current")).to_be_visible()
    keys.type("1,200")
    keys.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Total: 1,200 can mean")
    keys.type(".00")
    expect(page.locator("#checks")).to_contain_text("Every check passes")
    keys.press("Enter")
    expect(page.locator("#approve")).to_be_focused()
    keys.press("Enter")

    expect(page.get_by_role("heading", name=f"Invoice #{second['id']}")).to_be_visible()
    expect(total).to_be_focused()
    keys.press("Alt+r")
    keys.type("Wrong total")
    keys.press("Enter")
    expect(page.locator("#tab-review")).to_be_visible()

    with page.expect_download() as download:
        page.goto(f"invoices/?tab=all&job={first['job']}")
        page.get_by_role("link", name="CSV").press("Enter")
    exported = program.export_invoices(tmp_path / "all.csv", job=first["job"])
    assert download.value.path().read_bytes() == exported.read_bytes()
    with exported.open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["total"], row["status"], row["decided_by"]) == ("1200.00", "approved", "admin")
    assert program.invoice(second)["note"] == "Wrong total"
    receiver.wait(3)
    verify = Webhook(accounts.credentials["webhook_secret"]).verify
    events = [verify(call.body, dict(call.headers)) for call in receiver.calls]
    (approval,) = (event["data"] for event in events if event["type"] == "invoice.approved")
    assert approval["fields"]["total"]["value"] == "1200.00"


def test_words_are_picked_items_are_edited_and_a_colleague_is_not_overwritten(
    service, program, visit
):
    (invoice,) = doubtful(program)
    page = visit(service, f"invoices/{invoice['id']}/")
    page.expected_errors.append("409")
    words, keys = page.locator(".words rect"), page.keyboard

    page.get_by_label("Buyer").focus()
    words.nth(0).click()
    words.nth(1).click(modifiers=["Shift"])
    expect(page.get_by_label("Buyer")).to_have_value("Harbour Garden")
    keys.press("Alt+a")
    keys.type("Delivery")
    page.get_by_label("Item 3, Amount").fill("97")
    page.get_by_label("Item 2, Amount").focus()
    keys.press("Alt+x")
    expect(page.get_by_label("Item 2, Description")).to_have_value("Delivery")

    current = program.invoice(invoice)
    assert [item["amount"]["value"] for item in current["items"]] == ["903.00", "97.00"]
    assert (current["fields"]["buyer"]["value"], current["fields"]["buyer"]["page"]) == (
        "Harbour Garden",
        1,
    )
    with pytest.raises(Error, match="corrected by admin meanwhile"):
        program.approve(invoice)
    corrected = program.correct(current, {"total": 1200})
    page.get_by_label("Total", exact=True).fill("5")
    keys.press("Control+Enter")

    expect(page.get_by_role("alert")).to_contain_text("corrected by accounts (client) meanwhile")
    expect(page.get_by_label("Total", exact=True)).to_have_value("1200.00")
    assert program.approve(corrected)["status"] == "approved"

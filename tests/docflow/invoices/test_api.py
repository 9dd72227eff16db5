"""Listing, correcting, deciding and exporting through the REST API."""

import csv
import io
import json
from zipfile import ZipFile

import openpyxl
import pytest

from docflow.accounts.models import Activity
from docflow.deliveries.models import Delivery
from docflow.invoices import exports
from tests.docflow.invoices.conftest import calling_as
from tests.docflow.invoices.records import doubtful, sound

ROOT, JSON = "/api/v1/invoices", "application/json"


def correct(caller, invoice, values, version=1):
    return caller.patch(f"{ROOT}/{invoice.pk}", {"version": version, "values": values}, JSON)


def decide(caller, invoice, decision, version=1, **more):
    return caller.post(f"{ROOT}/{invoice.pk}/{decision}", {"version": version, **more}, JSON)


def failing(answer):
    return [check["code"] for check in answer["checks"] if not check["passed"]]


def sheet_rows(data):
    heading, *rows = openpyxl.load_workbook(io.BytesIO(data))["Invoices"].values
    return [dict(zip(heading, row, strict=True)) for row in rows]


def csv_rows(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_a_correction_reruns_the_checks_and_is_kept_apart_from_the_reading(receive, caller):
    invoice = receive(doubtful())

    answer = correct(
        caller, invoice, {"total": "1.190,00 €", "supplier": "Müller Gartenmöbel GmbH"}
    )

    corrected = answer.json()
    assert (corrected["fields"]["total"]["value"], failing(corrected)) == ("1190.00", [])
    assert (corrected["status"], corrected["needs_review"]) == ("review", True)
    history = caller.get(f"{ROOT}/{invoice.pk}/history").json()
    assert history["reading"]["fields"]["total"]["value"] == "1180.00"
    total, supplier = history["changes"]
    assert (total["by"], total["old"], total["new"]) == ("owner (client)", "1180.00", "1190.00")
    assert (total["at"], supplier["action"]) == (corrected["updated_at"], "confirmed")


def test_items_are_changed_added_and_removed_in_one_request(receive, caller):
    values = {
        "items.3.amount": 3,
        "items.0": None,
        "items.1.quantity": None,
        "items.2.description": "Delivery",
        "items.2.amount": "900",
    }

    answer = correct(caller, receive(doubtful()), values | {"total": 1190}).json()

    assert [{name: one["value"] for name, one in item.items()} for item in answer["items"]] == [
        {"description": "Parasol", "unit_price": "48.50", "amount": "97.00"},
        {"description": "Delivery", "amount": "900.00"},
        {"amount": "3.00"},
    ]
    assert failing(answer) == []


@pytest.mark.parametrize(
    ("read", "stage"),
    [({"total": "1200.00"}, "total"), ({"net": "1010.00", "total": "1200.00"}, "net")],
)
def test_a_missed_charge_is_added_where_the_sums_need_it(receive, caller, read, stage):
    answer = correct(caller, receive(sound(**read)), {"adjustments.0.amount": "10"}).json()

    assert ([one["applies_to"] for one in answer["adjustments"]], failing(answer)) == ([stage], [])


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("total", "a lot", "Enter a number"),
        ("total", "1.190", "1.190 means 1190.00"),
        ("date", "03/04/2025", "can mean"),
        ("kind", None, "Choose from"),
        ("totl", "1", "No such field"),
        ("items.7.amount", "1", "has 2 items"),
        ("items.0.colour", "red", "Name one of"),
        ("items.0", "1", "Name one of"),
        ("adjustments.0", None, "has 0 adjustments"),
        ("buyer", "x" * 2001, "at most"),
        ("buyer", "a\x07b", "cannot be printed"),
        ("buyer", ["a"], "Not a valid string"),
    ],
)
def test_a_bad_value_is_refused_and_saves_nothing(receive, caller, path, text, reason):
    invoice = receive(doubtful())

    answer = correct(caller, invoice, {"net": "5", path: text})

    assert answer.status_code == 400
    assert answer.json()["error"]["message"].startswith(f"{path}: ")
    assert reason in answer.json()["error"]["message"]
    assert caller.get(f"{ROOT}/{invoice.pk}").json()["fields"]["net"]["value"] == "1000.00"


def test_nobody_changes_or_approves_what_they_have_not_seen(receive, caller):
    invoice = receive(doubtful())
    correct(caller, invoice, {"total": "1190"})

    for late in (correct(caller, invoice, {"total": "5"}), decide(caller, invoice, "approve")):
        assert (late.status_code, late.json()["error"]["code"]) == (409, "invoice_changed")

    assert decide(caller, invoice, "approve", 2).json()["needs_review"] is False
    assert correct(caller, invoice, {"total": "5"}, 3).json()["error"]["code"] == "invoice_closed"
    assert decide(caller, invoice, "reopen", 3).json()["status"] == "review"
    assert correct(caller, invoice, {"total": "5"}, 4).status_code == 200


def test_a_client_reaches_only_its_own_invoices(receive, stranger):
    invoice, other = receive(doubtful()), calling_as(stranger)

    answers = [other.get(f"{ROOT}/{invoice.pk}/{route}") for route in ("", "history")]
    answers += [decide(other, invoice, decision) for decision in ("approve", "reject", "reopen")]

    assert {one.status_code for one in (*answers, correct(other, invoice, {"net": 1}))} == {404}
    assert other.get(ROOT, {"job": invoice.job_id}).json()["results"] == []
    assert csv_rows(other.get(f"{ROOT}.csv")) == []


def test_the_list_is_filtered_and_paged(receive, caller):
    old = receive(sound(date="2024-01-31", number="A-1", supplier="Åkesson AB"))
    undated, new = receive(sound(date=None, number="B-2")), receive(sound(kind="receipt"))

    def found(**filters):
        return [one["id"] for one in caller.get(ROOT, filters).json()["results"]]

    assert found() == [new.pk, undated.pk, old.pk]
    assert found(status="review") == [undated.pk]
    assert found(q="akesson a-1") == found(date_to="2024-01-31") == [old.pk]
    assert found(kind="receipt") == found(date_from="2024-02-01") == [new.pk]
    correct(caller, old, {"buyer": "Us"})
    old.refresh_from_db()
    assert found(updated_after=old.updated_at.isoformat()) == found(job=old.job_id) == [old.pk]
    rest = caller.get(caller.get(ROOT, {"limit": 2}).json()["next"]).json()
    assert ([one["id"] for one in rest["results"]], rest["next"]) == ([old.pk], None)


def test_every_export_has_the_correction(receive, caller, staff):
    invoice = receive(doubtful())
    correct(caller, invoice, {"total": "1190"})
    decide(caller, invoice, "approve", 2)
    job, viewer = f"jobs/{invoice.job_id}", staff("viewer")
    results = ZipFile(io.BytesIO(caller.get(f"/api/v1/{job}/results.zip").getvalue()))
    chosen = viewer.post("/admin/jobs/act/", {"action": "zip", "job": invoice.job_id})
    folders = ZipFile(io.BytesIO(chosen.getvalue()))

    def copies(name):
        yield caller.get(f"/api/v1/{job}/results/{name}").getvalue()
        yield viewer.get(f"/admin/{job}/results/{name}").getvalue()
        yield results.read(name)
        yield folders.read(f"{invoice.job_id} scan/{name}")

    for data in copies("invoices.json"):
        (record,) = json.loads(data)["invoices"]
        assert (record["fields"]["total"]["value"], record["needs_review"]) == ("1190.00", False)
    for data in (*copies("invoices.xlsx"), caller.get(f"{ROOT}.xlsx").getvalue()):
        assert [(row["total"], row["status"]) for row in sheet_rows(data)] == [(1190, "approved")]
    assert [row["total"] for row in csv_rows(caller.get(f"{ROOT}.csv"))] == ["1190.00"]


def test_an_export_leaves_out_the_rejected_unless_they_are_asked_for(receive, caller):
    receive(sound())
    decide(caller, receive(sound()), "reject", note="Sent twice.")

    (rejected,) = csv_rows(caller.get(f"{ROOT}.csv", {"status": "rejected"}))

    assert [row["status"] for row in csv_rows(caller.get(f"{ROOT}.csv"))] == ["passed"]
    assert (rejected["needs_review"], "Sent twice." in rejected["reasons"]) == ("yes", True)


def test_users_text_stays_text_in_a_spreadsheet(receive, caller):
    invoice = receive(doubtful(), name="=1+1.pdf", reference="@SUM(A1)")
    correct(caller, invoice, {"supplier": "=2+2", "number": "007"})

    (row,) = csv_rows(caller.get(f"{ROOT}.csv"))
    book = openpyxl.load_workbook(io.BytesIO(caller.get(f"{ROOT}.xlsx").getvalue()))

    assert (row["file"], row["reference"], row["supplier"]) == ("'=1+1.pdf", "'@SUM(A1)", "'=2+2")
    cells = {cell.value: cell.data_type for cell in book["Invoices"][2]}
    assert {cells[text] for text in ("=1+1.pdf", "@SUM(A1)", "=2+2", "007")} == {"s"}


def test_queries_do_not_grow_with_the_invoices(
    send, finish, caller, staff, monkeypatch, django_assert_max_num_queries
):
    send()
    finish(*(doubtful(number=f"N{page}", page=page) for page in range(1, 31)))
    viewer = staff("viewer")
    monkeypatch.setattr(exports, "BATCH_ROWS", 20)

    with django_assert_max_num_queries(3):
        assert len(caller.get(ROOT).json()["results"]) == 30
    with django_assert_max_num_queries(4):
        numbers = [row["number"] for row in csv_rows(caller.get(f"{ROOT}.csv"))]
    with django_assert_max_num_queries(10):
        assert viewer.get("/admin/invoices/").text.count('id="invoice-') == 30
    assert numbers == [f"N{page}" for page in range(1, 31)]


def test_webhooks_go_to_the_jobs_callback_and_to_the_clients_own(receive, caller, owner):
    callback, own = "http://127.0.0.1/job", "http://127.0.0.1/all"
    owner.invoice_webhook_url = own
    owner.save(update_fields=["invoice_webhook_url"])

    invoice = receive(sound(), callback_url=callback)
    correct(caller, invoice, {"buyer": "Us"})
    approved = decide(caller, invoice, "approve", 2).json()

    def events(url):
        sent = Delivery.objects.filter(url=url).order_by("id")
        return {(body := json.loads(one.message["body"]))["type"]: body for one in sent}

    assert list(events(callback)) == ["job.done", "invoice.reopened", "invoice.approved"]
    assert list(events(own)) == ["invoice.passed", "invoice.reopened", "invoice.approved"]
    assert events(own)["invoice.approved"]["data"] == approved


def test_the_activity_log_names_the_deed_but_no_value(receive, caller):
    invoice = receive(doubtful())
    correct(caller, invoice, {"total": "1190"})
    correct(caller, invoice, {"buyer": "Us"}, 2)
    decide(caller, invoice, "reject", 3, note="Private")

    assert list(Activity.objects.order_by("id").values_list("action", "subject", "changes")) == [
        (f"{deed} invoice {invoice.pk} of", f"Job {invoice.job_id}", None)
        for deed in ("Corrected", "Rejected")
    ]


def test_a_redelivery_sends_each_receiver_the_present_status(receive, caller, owner):
    callback, own = "http://127.0.0.1/job", "http://127.0.0.1/all"
    owner.invoice_webhook_url = own
    owner.save(update_fields=["invoice_webhook_url"])
    called, plain = receive(sound(), callback_url=callback), receive(sound(number="RE-7"))
    for invoice in (called, plain):
        correct(caller, invoice, {"buyer": "Us"})
        decide(caller, invoice, "approve", 2)

    def redelivered(invoice, refusing=""):
        Delivery.objects.update(state="delivered")
        Delivery.objects.filter(url=refusing, job_id=invoice.job_id).update(state="gone")
        assert caller.post(f"/api/v1/jobs/{invoice.job_id}/redeliver/").status_code < 300
        waiting = Delivery.objects.filter(state="waiting")
        return sorted((one.url, json.loads(one.message["body"])["type"]) for one in waiting)

    to_callback = [(callback, "invoice.approved"), (callback, "job.done")]
    assert redelivered(plain) == [(own, "invoice.approved")]
    owed = [(own, f"invoice.{event}") for event in ("approved", "passed", "reopened")]
    assert redelivered(called, refusing=own) == owed + to_callback
    assert redelivered(called) == [(own, "invoice.approved"), *to_callback]

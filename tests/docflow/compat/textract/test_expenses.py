import json

import pytest

from tests.printing import LETTER, typeset
from tests.textract import bill, finished, lines, replies


def texts(fields):
    return {field["Type"]["Text"]: field["ValueDetection"]["Text"] for field in fields}


def analysed(textract, page):
    (document,) = textract.analyze_expense(Document={"Bytes": typeset(page)})["ExpenseDocuments"]
    return document, {field["Type"]["Text"]: field for field in document["SummaryFields"]}


def test_an_invoice_is_translated_with_its_labels_places_and_items(textract):
    document, fields = analysed(textract, bill("R-1041"))

    expected = {"INVOICE_RECEIPT_ID": "R-1041", "SUBTOTAL": "260.00", "TAX": "52.00"}
    assert texts(fields.values()).items() >= expected.items()
    total = fields["TOTAL"]
    assert (total["ValueDetection"]["Text"], total["Currency"]["Code"]) == ("312.00", "EUR")
    assert total["LabelDetection"]["Text"].startswith("Total")
    assert total["ValueDetection"]["Confidence"] > 90
    box = total["ValueDetection"]["Geometry"]["BoundingBox"]
    assert (box["Left"] + box["Width"]) * 595 == pytest.approx(520, abs=3)
    first, _ = document["LineItemGroups"][0]["LineItems"]
    assert texts(first["LineItemExpenseFields"]) == {
        "ITEM": "Garden chair",
        "QUANTITY": "4",
        "UNIT_PRICE": "35.00",
        "PRICE": "140.00",
        "EXPENSE_ROW": "Garden chair 4 35.00 140.00",
    }


def test_a_total_that_does_not_add_up_has_a_low_confidence(textract):
    _, fields = analysed(textract, bill("R-1041", total="321.00"))
    assert fields["TOTAL"]["ValueDetection"]["Confidence"] <= 50


def test_a_page_that_is_no_invoice_has_its_blocks_and_no_fields(textract):
    document, fields = analysed(textract, LETTER)
    assert (lines(document["Blocks"]), fields, document["LineItemGroups"]) == (LETTER, {}, [])


def test_a_started_job_gives_each_invoice_and_each_page_once(site, textract, put, error_of):
    job_id = textract.start_expense_analysis(
        DocumentLocation=put(typeset(LETTER, bill("R-1"), bill("R-2"))),
        OutputConfig={"S3Bucket": "results"},
    )["JobId"]

    whole = finished(textract.get_expense_analysis, job_id)
    documents = whole["ExpenseDocuments"]
    numbers = [texts(each["SummaryFields"]).get("INVOICE_RECEIPT_ID") for each in documents]
    assert [number for number in numbers if number] == ["R-1", "R-2"]
    blocks = [block for each in documents for block in each["Blocks"]]
    assert [block["Page"] for block in blocks if block["BlockType"] == "PAGE"] == [1, 2, 3]
    assert whole["AnalyzeExpenseModelVersion"] == "1.0"
    parts = replies(textract.get_expense_analysis, job_id, MaxResults=1)
    assert [part["ExpenseDocuments"] for part in parts] == [[each] for each in documents]
    written = json.loads((site.results / "textract_output" / job_id / "1").read_bytes())
    assert written["ExpenseDocuments"] == documents
    assert error_of(textract.get_document_analysis, JobId=job_id)[0] == "InvalidJobIdException"

"""Amazon's own client libraries, as they are."""

import datetime
from unittest import mock

import pytest
import trp
from textractcaller import Textract_Features, call_textract
from textractcaller.t_call import Textract_Call_Mode
from textractor import Textractor
from textractor.data.constants import TextractFeatures
from trp.trp2 import TDocumentSchema

from tests.printing import LETTER, render, typeset, worn
from tests.signing import signed_letter
from tests.textract import FIELDS, REGION, TABLE, bill, invoice

FEATURES = [TextractFeatures.TABLES, TextractFeatures.FORMS, TextractFeatures.LAYOUT]


@pytest.fixture
def extractor(site, monkeypatch):
    """Set up by the environment alone. S3 is docflow's store, or a place where none answers."""
    settings = {
        "AWS_ENDPOINT_URL_TEXTRACT": site.service.url,
        "AWS_ENDPOINT_URL_S3": site.service.environment.get(
            "AWS_ENDPOINT_URL_S3", site.service.url
        ),
        "AWS_ACCESS_KEY_ID": site.api.credentials["access_key"],
        "AWS_SECRET_ACCESS_KEY": site.api.credentials["secret_key"],
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    return Textractor(region_name=REGION)


def assert_is_invoice(page):
    (table,) = page.tables
    cells = {(cell.row_index, cell.col_index): cell.text.strip() for cell in table.table_cells}
    assert cells == {
        (row, column): text
        for row, texts in enumerate(TABLE, 1)
        for column, text in enumerate(texts, 1)
    }
    assert {pair.key.text: pair.value.text.strip() for pair in page.key_values} == FIELDS
    assert [title.text.strip() for title in page.page_layout.titles] == ["Invoice"]


def test_textractor_analyses_a_scan(extractor):
    image = worn(render(typeset(invoice))[0].crop((0, 0, 2480, 1500)))
    assert_is_invoice(extractor.analyze_document(image, FEATURES).pages[0])


def test_textractor_finds_a_signature(extractor):
    image = render(typeset(signed_letter), dpi=150)[0]
    page = extractor.analyze_document(image, [TextractFeatures.SIGNATURES]).pages[0]
    (signature,) = page.signatures
    assert signature.bbox.x * 595 == pytest.approx(60, abs=10)


def test_textractor_analyses_an_expense(extractor):
    image = render(typeset(bill("R-1041")), dpi=200)[0]
    (expense,) = extractor.analyze_expense(image).expense_documents
    assert expense.summary_fields["TOTAL"][0].value.text == "312.00"
    rows = expense.line_items_groups[0].rows
    assert [row["PRICE"].value.text for row in rows] == ["140.00", "120.00"]


def test_textractor_detects_text(extractor):
    image = render(typeset(LETTER, size=(420, 140)))[0]
    assert [line.text for line in extractor.detect_document_text(image).lines] == LETTER


@pytest.mark.parametrize("with_output", [False, True])
def test_textractor_uploads_starts_and_collects(s3, site, extractor, with_output):
    document = extractor.start_document_analysis(
        typeset(LETTER, invoice),
        FEATURES,
        s3_upload_path=f"s3://{site.store}/uploads/",
        s3_output_path=f"s3://{site.store}/parts/" if with_output else "",
        save_image=False,
    )
    document.textract_polling_interval = 5 if with_output else 0.05
    document.s3_polling_interval = 0.05

    with mock.patch("textractor.utils.results_utils.datetime", wraps=datetime) as clock:
        # It goes on listing the parts until the newest is five seconds old.
        clock.datetime.now.return_value = datetime.datetime.now() + datetime.timedelta(hours=1)
        letter, second = document.pages

    assert [line.text for line in letter.lines] == LETTER
    assert_is_invoice(second)
    assert (f"parts/{document.job_id}/1" in s3.keys(site.store)) == with_output


@pytest.mark.parametrize("pages", [[invoice], [LETTER, invoice]], ids=["sync", "async"])
def test_the_response_parser_finds_the_table_and_the_fields(textract, put, pages):
    name = put(typeset(*pages))["S3Object"]["Name"]
    mode = Textract_Call_Mode.FORCE_ASYNC if len(pages) > 1 else Textract_Call_Mode.FORCE_SYNC
    response = call_textract(
        f"s3://scans/{name}",
        [Textract_Features.TABLES, Textract_Features.FORMS, Textract_Features.LAYOUT],
        call_mode=mode,
        boto3_textract_client=textract,
        job_done_polling_interval=0.05,
    )

    page = trp.Document(response).pages[len(pages) - 1]

    (table,) = page.tables
    assert [[cell.text.strip() for cell in row.cells] for row in table.rows] == TABLE
    assert {field.key.text: field.value.text for field in page.form.fields} == FIELDS
    schema = TDocumentSchema().load(response)
    assert [len(schema.tables(page)) for page in schema.pages] == [0, 1][-len(pages) :]

import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pikepdf
import pytest
from PIL import Image

from docflow.compat.textract import calls, synchronous
from docflow.compat.textract.errors import ErrorType, TextractError, status_of
from docflow.jobs.models import Document, Job
from tests.printing import LETTER, render, typeset
from tests.service import eventually
from tests.textract import finished, invoice, lines

TEXT_TYPES = {"PAGE", "LINE", "WORD"}


def saved(image, file_format):
    buffer = io.BytesIO()
    image.save(buffer, file_format)
    return buffer.getvalue()


def locked():
    buffer = io.BytesIO()
    with pikepdf.open(io.BytesIO(typeset(LETTER))) as pdf:
        pdf.save(buffer, encryption=pikepdf.Encryption(user="secret", owner="secret"))
    return buffer.getvalue()


def test_text_is_detected_in_a_scanned_image(textract):
    png = saved(render(typeset(LETTER, size=(420, 140)))[0], "PNG")

    reply = textract.detect_document_text(Document={"Bytes": png})

    assert lines(reply["Blocks"]) == LETTER
    assert {block["BlockType"] for block in reply["Blocks"]} == TEXT_TYPES
    assert reply["DocumentMetadata"] == {"Pages": 1}
    assert reply["DetectDocumentTextModelVersion"] == "1.0"
    headers = reply["ResponseMetadata"]["HTTPHeaders"]
    assert headers["content-type"] == "application/x-amz-json-1.1"
    assert headers["date"] and reply["ResponseMetadata"]["RequestId"]


@pytest.mark.parametrize(
    ("feature", "types"),
    [
        ("TABLES", {"TABLE", "CELL"}),
        ("FORMS", {"KEY_VALUE_SET"}),
        ("LAYOUT", {"LAYOUT_TITLE", "LAYOUT_TABLE", "LAYOUT_TEXT"}),
    ],
)
def test_a_feature_adds_its_own_blocks_and_no_others(textract, put, feature, types):
    reply = textract.analyze_document(Document=put(typeset(invoice)), FeatureTypes=[feature])

    assert {block["BlockType"] for block in reply["Blocks"]} == TEXT_TYPES | types
    assert reply["AnalyzeDocumentModelVersion"] == "1.0"


def test_a_dense_page_comes_whole_in_one_reply(textract):
    page = [" ".join(["word"] * 25)] * 50
    reply = textract.detect_document_text(Document={"Bytes": typeset(page, points=8)})
    assert len(reply["Blocks"]) == 1 + 50 + 50 * 25


@pytest.mark.parametrize(
    ("make", "kind", "cause"),
    [
        (lambda: typeset(LETTER, LETTER), "UnsupportedDocument", "has 2 pages"),
        (lambda: b"Dear Sir", "UnsupportedDocument", "not a PDF or an image"),
        (lambda: saved(Image.new("L", (9, 9)), "GIF"), "UnsupportedDocument", "is GIF"),
        (lambda: typeset(LETTER)[:600], "BadDocument", "again"),
        (locked, "BadDocument", "a password, which only docflow's REST API takes"),
        (lambda: b"%PDF-".ljust(10 * 2**20 + 1), "DocumentTooLarge", "10 MB"),
        (lambda: b"%PDF-".ljust(30 * 2**20), "DocumentTooLarge", "10 MB"),
    ],
)
def test_an_unfit_document_is_refused_with_its_cause(textract, error_of, make, kind, cause):
    code, message = error_of(textract.detect_document_text, Document={"Bytes": make()})
    assert code == f"{kind}Exception"
    assert cause in message


def test_an_empty_object_is_a_bad_document_not_a_missing_one(textract, put, error_of):
    assert error_of(textract.detect_document_text, Document=put(b""))[0] == "BadDocumentException"


def test_a_call_overtakes_the_queue_and_the_server_answers_meanwhile(site, textract, put, gate):
    textract.start_document_text_detection(DocumentLocation=put(typeset(gate.page)))
    gate.wait()
    older = site.api.submit(typeset(LETTER), outputs="text", priority=1000)

    def waiting():
        return site.service.sql(f"SELECT id FROM ocr_requests WHERE id > {older['id']}")

    with ThreadPoolExecutor(8) as pool:
        pages = [{"Bytes": typeset([f"Caller {number}"])} for number in range(8)]
        pending = [pool.submit(textract.detect_document_text, Document=page) for page in pages]
        eventually(lambda: len(waiting()) == 8)
        assert site.api.job(older)["status"] == "queued"
        gate.open()

    assert [lines(call.result()["Blocks"]) for call in pending] == [
        [f"Caller {n}"] for n in range(8)
    ]
    site.api.wait(older)
    last = site.service.sql("SELECT id FROM ocr_requests ORDER BY started_at DESC LIMIT 1")
    assert last == [(older["id"],)]


def test_a_call_whose_job_is_stopped_is_told_so(site, textract, error_of, gate):
    page = {"Bytes": typeset(gate.page)}
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(error_of, textract.detect_document_text, Document=page)
        gate.wait()
        site.api.act({"id": site.service.sql("SELECT MAX(id) FROM ocr_requests")[0][0]}, "stop")
    assert pending.result()[0] == "AccessDeniedException"


def test_both_kinds_of_call_give_the_same_blocks(textract, put):
    place = put(typeset(invoice))
    job_id = textract.start_document_text_detection(DocumentLocation=place)["JobId"]
    later = finished(textract.get_document_text_detection, job_id)
    assert textract.detect_document_text(Document=place)["Blocks"] == later["Blocks"]


def kind_and_status(client):
    with pytest.raises(TextractError) as caught:
        synchronous.read(client, calls.Detect(calls.DocumentInput(b"%PDF-")))
    return caught.value.code, status_of(caught.value)


def test_a_call_that_no_worker_takes_is_throttled_and_leaves_no_job(owner, monkeypatch):
    monkeypatch.setattr(synchronous, "TIMEOUT_SECONDS", 0)
    assert kind_and_status(owner) == (ErrorType.THROTTLED, 500)
    assert not Job.objects.exists() and not Document.objects.exists()


def test_calls_beyond_the_limit_are_turned_away_until_one_is_free(owner, monkeypatch):
    monkeypatch.setattr(synchronous, "TIMEOUT_SECONDS", 0)
    monkeypatch.setattr(synchronous, "_waiting_calls", slots := threading.BoundedSemaphore(1))
    with slots:
        assert kind_and_status(owner) == (ErrorType.TOO_MANY_CALLS, 400)
    assert [kind_and_status(owner) for _ in range(2)] == [(ErrorType.THROTTLED, 500)] * 2

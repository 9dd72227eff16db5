import io
import json

import psutil
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from msgspec import msgpack
from PIL import Image

from analysis import AnalysedPage
from docflow.dashboard import pictures, viewer
from docflow.dashboard.find import Find
from docflow.jobs.models import Job, StoredPage
from ocr import Box, Line, Page, Word
from tests.docflow.dashboard.documents import locked
from tests.printing import LETTER, typeset
from tests.service import eventually


def store(job, *lines):
    page = Page(1, 595, 842, [Line(list(words)) for words in lines])
    key = default_storage.save("page", ContentFile(msgpack.encode(AnalysedPage(page))))
    StoredPage.objects.create(job=job, number=1, key=key)


def word(text, confidence=1.0):
    return Word(text, Box(0, 0, 10, 10), 10, confidence)


@pytest.fixture
def opened(submit):
    def opened(data):
        job = submit(data)
        Job.objects.update(pages=2)
        return job

    yield opened
    for renderer in pictures.RENDERERS.values():
        renderer.stop()


def test_unsure_words_and_hits_are_marked(submit):
    job = submit()
    store(job, [word("Our", 0.5), word("ware-")], [word("house"), word("Größe")])

    page_view = viewer.page_view(job, 1, Find(job.pk, "warehouse grosse"))

    marks = [[shown.marks for shown in line] for line in page_view.lines]
    assert marks == [["unsure", "hit"], ["hit", "hit"]]


def test_a_page_is_drawn_without_a_worker_and_its_file_is_soon_closed(
    opened, administrator, monkeypatch
):
    monkeypatch.setattr(pictures, "DOCUMENT_OPEN_SECONDS", 0)
    job = opened(typeset(LETTER, LETTER))

    response = administrator.get(f"/admin/jobs/{job.pk}/pages/2.jpg")

    picture = Image.open(io.BytesIO(response.content))
    assert picture.height == pictures.PAGE_PIXELS
    assert picture.convert("L").getextrema()[0] < 80
    assert "no-store" in response["Cache-Control"]
    assert administrator.get(f"/admin/jobs/{job.pk}/pages/3.jpg").status_code == 404
    child = psutil.Process(pictures.RENDERERS[pictures.PAGE_PIXELS]._engine.child.pid)
    eventually(lambda: not any(job.document.key in file.path for file in child.open_files()))


def test_a_page_that_cannot_be_drawn_in_time_costs_only_its_picture(
    opened, administrator, monkeypatch
):
    address = f"/admin/jobs/{opened(typeset(LETTER, LETTER)).pk}/thumbnails/1.jpg"
    with monkeypatch.context() as impatient:
        impatient.setattr(pictures, "TIMEOUT_SECONDS", 0)
        impatient.setattr("docflow.pipeline.engine.TICK_SECONDS", 0)
        assert administrator.get(address).url.endswith("no-picture.svg")

    assert administrator.get(address)["Content-Type"] == "image/jpeg"


def test_a_page_that_failed_says_why(opened, administrator):
    job = opened(b"%PDF-")
    StoredPage.objects.create(job=job, number=2, error_code="engine_crashed", error_message="9")

    text = administrator.get(f"/admin/jobs/{job.pk}/?page=900").text

    assert "Page 2 could not be read" in text
    assert "The reader crashed on this file." in text


def test_a_lost_page_is_not_blamed_on_an_outage(opened, administrator):
    job = opened(b"%PDF-")
    StoredPage.objects.create(job=job, number=1, key="gone")

    text = administrator.get(f"/admin/jobs/{job.pk}/").text

    assert "stored files is missing. Resubmit the job." in text
    assert "as soon as the storage is back" not in text


def test_the_job_is_still_shown_when_its_pages_are_out_of_reach(opened, administrator, tmp_path):
    job = opened(b"%PDF-")
    store(job)
    (tmp_path / "files").rename(tmp_path / "unmounted")

    text = administrator.get(f"/admin/jobs/{job.pk}/").text

    assert all(part in text for part in ("cannot be fetched from the storage", "Timeline"))


def test_entities_are_listed_with_links_to_their_pages(opened, administrator):
    job = opened(b"%PDF-")
    entity = {"text": "<b>Acme", "label": "ORG", "count": 3, "pages": [2], "mentions": []}
    key = default_storage.save("entities", ContentFile(json.dumps({"entities": [entity]})))
    job.results.create(name="entities.json", key=key, size=1)
    Job.objects.update(stored_options={"modules": ["spacy"]}, status="done")

    text = administrator.get(f"/admin/jobs/{job.pk}/").text

    assert all(part in text for part in ("&lt;b&gt;Acme", "Organisation", "?page=2&amp;q=%22%3Cb"))


def test_a_locked_files_pages_are_shown_but_no_picture_of_them_is_left_readable(service):
    job = service.api.process(locked(typeset(LETTER), "key"), password="key")
    staff = service.log_in()

    for kind in ("pages", "thumbnails"):
        response = staff.get(f"{service.url}/admin/jobs/{job['id']}/{kind}/1.jpg")
        assert Image.open(io.BytesIO(response.content)).height == pictures.PAGE_PIXELS
        assert "no-store" in response.headers["Cache-Control"]

    stored = [path.read_bytes() for path in service.data.glob(f"files/jobs/*/{job['id']}/*")]
    assert stored
    assert not any(b"JFIF\0" in data for data in stored)

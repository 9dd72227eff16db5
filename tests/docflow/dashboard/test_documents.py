"""What the search page, the viewer and a job's lists say."""

import html
import json
import re
from datetime import UTC, datetime

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from analysis.forms import Field
from analysis.tables import Cell, Table
from docflow.accounts.clients import Credentials, add_client
from docflow.jobs.models import Job, Text
from docflow.jobs.texts import intake
from ocr import Box
from tests.docflow.search.pages import ADDRESSES, laid_out, store


@pytest.fixture
def finished(submit):
    def finished(*pages, **columns):
        job = submit()
        Job.objects.filter(pk=job.pk).update(**{"status": "done", "pages": len(pages)} | columns)
        job.refresh_from_db()
        for page in pages:
            store(job, page)
        return job

    return finished


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def add_entities(job, *entities):
    rows = [{"text": text, "label": label, "count": 1, "pages": [1]} for text, label in entities]
    key = default_storage.save("entities", ContentFile(json.dumps({"entities": rows})))
    job.results.create(name="entities.json", key=key, size=1)


def test_client_and_dates_narrow_the_hits_the_names_and_the_thumbnails(finished, administrator):
    page, other = laid_out([("A letter",)]), add_client("other", Credentials())
    old = finished(page, created_at=datetime(2021, 3, 4, 12, tzinfo=UTC))
    theirs, new = finished(page, client=other), finished(page)

    for filters, expected in [
        ({"client": other.pk}, [theirs]),
        ({"until": "2021-03-04"}, [old]),
        ({"since": "2021-03-05", "client": new.client_id}, [new]),
    ]:
        found = administrator.get("/admin/documents/", filters | {"q": "letter"}).context
        assert [hit.job for hit in found["hits"]] == found["named"] == expected
        assert administrator.get("/admin/documents/", filters).context["jobs"] == expected
    assert "Enter a valid date" in administrator.get("/admin/documents/?q=a&since=soon").text


def test_names_are_counted_and_not_contradicted(finished, administrator):
    for number in range(12):
        finished(file_name=f"Café {number}.pdf")

    text = words(administrator.get("/admin/documents/?q=cafe"))

    assert "12 jobs by name" in text
    assert "These are the newest 10. Show all 12" in text
    assert "No page has" not in text


def test_a_word_in_a_wrapped_block_is_one_match(finished, administrator):
    job = finished(laid_out(ADDRESSES))

    for query in ("company", "trading company", '"trading company"'):
        page_view = administrator.get(f"/admin/jobs/{job.pk}/", {"q": query}).context["page_view"]
        hits = [
            shown.word.text.lower() for line in page_view.lines for shown in line if shown.marks
        ]
        assert (page_view.match_count, " ".join(hits)) == (1, query.strip('"'))


def test_unsure_words_are_marked_in_cells_and_fields(finished, administrator):
    page, box = laid_out([("Total:?", "<b> 18.50?")]), Box(0, 0, 9, 9)
    key, *value = page.page.words
    page.tables = [Table(1, box, 1, 1, [Cell(0, 0, 1, 1, box, value)], 1)]
    page.fields = [Field("Total", "<b> 18.50", box, box, 1, [key], value)]

    text = administrator.get(f"/admin/jobs/{finished(page).pk}/").text

    _, tables, fields = re.split('id="found-(?:tables|fields)"', text)
    assert re.findall('"unsure">(.*?)<', tables) == ["18.50"]
    assert re.findall('"unsure">(.*?)<', fields) == ["Total", "18.50"]
    assert "<b>" not in tables + fields


def test_names_are_listed_without_numbers_until_that_kind_is_chosen(finished, administrator):
    job = finished(stored_options={"modules": ["spacy"]})
    add_entities(job, ("12", "CARDINAL"), ("May", "DATE"), ("4.5", "ORG"), ("Acme", "ORG"))

    def listed(**asked):
        found = administrator.get(f"/admin/jobs/{job.pk}/", asked).context["entities"]
        return [entity.text for entity in found]

    assert (listed(), listed(kind="Date")) == (["Acme"], ["May"])


def test_a_names_link_marks_only_that_spelling(finished, administrator):
    pages = [laid_out([("Tell us about the US",)]), laid_out([("Write to us",)], 2)]
    job = finished(*pages, stored_options={"modules": ["spacy"]})
    add_entities(job, ("US", "GPE"))
    address = f"/admin/jobs/{job.pk}/"
    link = re.search(r'href="(\?page=1&amp;q=.*?)#', administrator.get(address).text)[1]

    shown = administrator.get(address + html.unescape(link)).context

    assert [one.word.text for one in shown["page_view"].lines[0] if one.marks] == ["US"]
    assert shown["find"].pages == [1]


FAILURE = {"code": "module_failed", "message": "spacy could not annotate the text.", "page": None}


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"warnings": [FAILURE]}, "Names and places spacy could not annotate the text."),
        ({"stored_options": {"modules": ["test_upper"]}}, "test_upper does not look for names."),
        ({"status": "failed"}, "The job failed before names were looked for."),
    ],
)
def test_an_empty_list_of_names_says_why(finished, administrator, columns, reason):
    job = finished(**{"stored_options": {"modules": ["spacy"]}} | columns)

    text = words(administrator.get(f"/admin/jobs/{job.pk}/"))

    assert reason in text
    assert "None were found" not in text


def test_every_failed_text_is_counted_and_can_be_reached(owner, administrator):
    intake.adopt(owner, "test_upper", [(f"text-{n}", "No", True) for n in range(1, 71)])
    address = f"/admin/jobs/{Job.objects.get().pk}/"

    first, second = (words(administrator.get(address, {"page": page})) for page in (1, 2))

    assert "70 texts failed. These are 1 to 50." in first
    assert len(set(re.findall(r"text-\d+", first + second))) == 70


def test_an_action_that_changes_no_text_says_so(owner, administrator):
    intake.submit(owner, "test_upper", {"1": "text"})
    fields = {"module": "test_upper", "action": "resume"}

    text = words(administrator.post("/admin/texts/", fields, follow=True))

    assert "Nothing was done: no text of test_upper is stopped." in text
    assert Text.objects.get().state == "waiting"

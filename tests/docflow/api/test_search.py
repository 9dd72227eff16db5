"""Search, from the upload to the hit."""

from datetime import UTC, date, datetime

from docflow.client import Client
from tests.batches import barcode
from tests.docflow.search.pages import addresses
from tests.printing import scan, typeset
from tests.service import eventually


def hits(api, query, **parameters):
    response = api.get("search/", params={"q": query, **parameters})
    assert response.ok, response.text
    return response.json()["results"]


def test_a_scan_can_be_found_as_soon_as_it_is_done(api):
    pages = ["Nothing of note is here."], ["Our nearest light-", "house keeper has retired."]
    job = api.process(scan(*pages, size=(300, 130)), name="<b>.pdf", reference="coast")

    [hit] = hits(api, '"lighthouse keeper"')

    assert hit == {
        "job": job["id"],
        "url": job["url"],
        "file_name": "<b>.pdf",
        "reference": "coast",
        "page": 2,
        "document": None,
        "snippet": "Our nearest light- house keeper has retired.",
        "matches": [[12, 31]],
    }


def test_a_barcode_is_found_in_the_document_that_it_names(api):
    data = typeset(["A quokka."], lambda canvas: barcode(canvas, "ASN77031"), ["A quokka."])
    api.process(data, split="barcode:ASN")

    documents = [{"number": 1, "name": None}, {"number": 2, "name": "ASN77031"}]
    assert [hit["document"] for hit in hits(api, "quokka")] == documents
    assert [(hit["page"], hit["snippet"]) for hit in hits(api, "asn77031")] == [(2, "ASN77031")]


def test_hits_are_paged_and_a_new_job_does_not_shift_them(api):
    api.process(typeset(*[["A marmot."]] * 5), outputs="pdf")

    first = api.get("search/?q=marmot&limit=3").json()
    api.process(typeset(["Another marmot."]))
    second = api.get(first["next"]).json()

    assert [hit["page"] for hit in first["results"] + second["results"]] == [1, 2, 3, 4, 5]
    assert second["next"] is None


def test_a_client_finds_only_its_own_pages(api, other):
    mine, theirs = (each.process(typeset(["A pangolin."])) for each in (api, other))
    api.process(typeset(["A secret axolotl."]))

    assert [hit["job"] for hit in hits(api, "pangolin")] == [mine["id"]]
    assert [hit["job"] for hit in hits(other, "pangolin")] == [theirs["id"]]
    assert other.get("search/?q=axolotl&limit=1").json() == {"next": None, "results": []}


def test_a_deleted_job_leaves_the_index(api):
    job = api.process(typeset(["A dodo."], ["Another dodo."]))
    indexed = "SELECT id FROM search_entry WHERE text LIKE '%dodo%'"
    assert len(api.service.sql(indexed)) == 2

    api.delete(job["url"])

    assert api.service.sql(indexed) == []
    assert hits(api, "dodo") == []


def test_every_page_is_indexed_once_although_the_workers_are_killed(faulty):
    api, numbers = faulty.api, range(1, 121)
    job = api.submit(typeset(*[[f"Wombat {number}."] for number in numbers]), outputs="text")
    eventually(lambda: api.job(job)["pages_done"])

    with faulty.writes_blocked():
        for worker in faulty.workers():
            worker.kill()

    assert api.wait(job)["status"] == "done"
    assert [hit["page"] for hit in hits(api, "wombat", limit=200)] == list(numbers)


def test_a_phrase_is_found_in_a_block_beside_another(api):
    api.process(typeset(addresses), outputs="text")

    [hit] = hits(api, '"quayside trading company"')

    assert hit["snippet"].startswith("Quayside Trading Company Limited 12 Harbour Road")


def test_the_api_and_its_client_filter_by_date(api):
    old, new = (api.process(typeset([f"A numbat, {age}."]))["id"] for age in ("old", "new"))
    api.service.sql(f"UPDATE ocr_requests SET created_at = '2021-03-04 12:00:00' WHERE id = {old}")

    with Client(api.service.url, api.credentials["token"]) as client:
        before = client.search("numbat", created_before=datetime(2021, 3, 4, 13, tzinfo=UTC))
        after = client.search("numbat", created_after=date(2021, 3, 5))

        assert [[hit["job"] for hit in found] for found in (before, after)] == [[old], [new]]


def test_the_service_rebuilds_an_older_index_by_itself(faulty):
    job = faulty.api.process(typeset(["A numbat costs 3,259.68."]), outputs="text")
    faulty.sql("UPDATE search_entry SET tokens = ' zznumbat ' WHERE text LIKE '%numbat%'")
    assert hits(faulty.api, "3259.68") == []

    faulty.sql("UPDATE search_indexstate SET format = 'older'")

    assert [hit["job"] for hit in eventually(lambda: hits(faulty.api, "3259.68"))] == [job["id"]]


def test_a_query_that_is_missing_or_too_long_is_refused(api):
    assert api.get("search/").json()["error"]["message"] == "q: This field is required."
    assert api.get("search/", params={"q": "a " * 99}).json()["error"]["code"] == "query_too_long"

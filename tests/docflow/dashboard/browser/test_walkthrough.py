"""Staff go through the dashboard, and every screen says what is true."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from tests.docflow.dashboard.browser.controls import button
from tests.docflow.dashboard.documents import locked
from tests.printing import typeset

pytestmark = pytest.mark.browser

BILL = ["INV-2025-1023 for one pancake: 3,259.68 or 1 240,00", "Send us to the US"]


@pytest.fixture(scope="module")
def bill(service):
    name = f"Café {'of the long name ' * 10}.pdf"
    return service.api.process(typeset(BILL), name=name, modules="test_upper")["id"]


def downloaded(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value


def test_a_failed_job_is_found_explained_and_resubmitted(service, visit):
    job = service.api.process(locked(typeset(["A bid"]), "sesame"), reference="locked-bid")["id"]
    page = visit(service, "jobs/?status=failed")
    page.get_by_label("File name, reference or job number").fill(f"Job {job}")
    page.keyboard.press("Enter")
    expect(page.locator("#matches")).to_have_text("1 job.")
    expect(page.locator(".cause")).to_contain_text("Choose Resubmit and enter its password.")

    for action, reason in [("Resume", "had not been stopped"), ("Stop", "had already ended")]:
        page.locator(f"#pick-{job}").check()
        button(page, action).click()
        expect(page.get_by_text(f"Skipped 1 job that {reason}")).to_be_visible()

    page.locator(f"#pick-{job}").check()
    button(page, "Resubmit").click()
    page.get_by_label("File password").fill("sesame")
    button(page, "Resubmit").click()
    expect(page.get_by_text("No job matches")).to_be_visible()  # among the failed ones
    page.goto("jobs/?q=locked-bid&door=api")
    expect(page.get_by_label("Came through")).to_have_value("api")
    expect(page.locator(f"#job-{job}")).to_contain_text("Failed, resubmitted")
    expect(page.locator(".cause")).to_have_count(0)
    service.api.wait(service.api.get("jobs/?reference=locked-bid").json()["results"][0])


def test_a_stopped_job_is_counted_and_its_zip_says_what_it_lacks(faulty, gate, visit):
    job = faulty.api.submit(gate.document, name="unfinished.pdf")
    faulty.api.act(job, "stop")
    [(stopped,)] = faulty.sql("SELECT COUNT(*) FROM ocr_requests WHERE status = 'stopped'")
    page = visit(faulty, "")
    expect(page.locator("#stopped strong")).to_have_text(str(stopped))

    page.locator("#stopped").click()
    page.locator(f"#pick-{job['id']}").check()
    button(page, "Download as ZIP").click()
    expect(page.locator("main .notice li")).to_contain_text("unfinished.pdf")
    with zipfile.ZipFile(downloaded(page, button(page, "Download as ZIP")).path()) as packed:
        assert "unfinished.pdf" in packed.read("Not included.txt").decode()


def test_search_finds_what_a_person_sees(service, visit, bill):
    page = visit(service, "documents/?q=3259.68+1240,00+inv20251023+pancakes")
    expect(page.locator(".match mark")).to_have_text(
        ["INV-2025-1023", "pancake", "3,259.68", "1 240,00"]
    )

    page.get_by_label("To", exact=True).fill("2001-01-01")
    button(page, "Search").click()
    expect(page.get_by_text("or clear the filters")).to_be_visible()

    page.goto("documents/?q=cafe+long")
    expect(page.get_by_role("heading", name="1 job by name")).to_be_visible()
    expect(page.get_by_text("No page has")).to_have_count(0)


def test_names_leave_out_numbers_and_link_to_their_own_spelling(service, visit, bill):
    page = visit(service, f"jobs/{bill}/")
    expect(page.locator("#entities")).to_contain_text("test_upper does not look for names")

    # Loading a spaCy model would take longer than this whole file.
    found = [("US", "GPE"), ("3,259.68", "MONEY")]
    entities = [{"text": text, "label": label, "count": 1, "pages": [1]} for text, label in found]
    (service.data / "files" / "names").write_text(json.dumps({"entities": entities}))
    service.sql(
        "INSERT INTO jobs_result (job_id, name, `key`, size) "
        f"VALUES ({bill}, 'entities.json', 'names', 1)"
    )
    page.reload()
    expect(page.locator("#entities td strong")).to_have_text(["US"])
    page.locator("#entities td a").click()
    expect(page.locator("#found-words .hit")).to_have_text(["US"])
    page.get_by_label("Kind").select_option("Money")
    button(page, "Show").click()
    expect(page.locator("#entities td strong")).to_have_text(["3,259.68"])


def test_a_download_has_its_documents_name_and_a_lost_file_is_explained(service, visit):
    name = f"Minutes {'of a long meeting ' * 10}.pdf"
    job = service.api.process(typeset(["Minutes"]), name=name, outputs="text")
    page = visit(service, f"jobs/{job['id']}/")
    page.expected_errors.append("410")
    saved_as = downloaded(page, page.get_by_title("text.txt")).suggested_filename
    assert (saved_as[:17], saved_as[-9:]) == ("Minutes of a long", " text.txt")

    keys = dict(service.sql(f"SELECT name, `key` FROM jobs_result WHERE job_id = {job['id']}"))
    (service.data / "files" / keys["text.txt"]).unlink()
    page.get_by_title("text.txt").click()
    expect(page.locator("main")).to_contain_text("stored files is missing")

    service.api.delete(job["url"])
    page.goto(f"activity/?q=Job+{job['id']}&action=Deleted")
    expect(page.locator("main tbody tr")).to_contain_text(
        [f"default (client) Deleted Job {job['id']}"]
    )


def test_clients_keep_their_names_and_limits_and_staff_uploads_get_no_token(service, visit):
    page = visit(service, "accounts/client/")
    for name in ("capped", "Capped"):
        page.goto("accounts/client/add/")
        page.locator("#id_name").fill(name)
        page.get_by_label("Highest priority").fill("5")
        button(page, "Save").click()
    expect(page.get_by_text("Another client has it: capped.")).to_be_visible()

    page.goto("upload/")
    expect(page.get_by_role("option", name="test_upper")).to_have_count(0)
    page.get_by_label("Priority").fill("100")
    for sent, owner in enumerate(["capped", "Staff only"], 1):
        page.get_by_label("On behalf of").select_option(label=owner)
        page.set_input_files("#files", {"name": "urgent.txt", "mimeType": "", "buffer": b"?"})
        expect(page.locator("#sent td a[href*='/jobs/']:has(bdi)")).to_have_count(sent)
    page.goto("jobs/?q=urgent.txt")
    expect(page.locator("[data-label=Priority]")).to_have_text(["100", "100"])

    page.goto("accounts/client/")
    page.get_by_role("link", name="dashboard").click()
    expect(page.get_by_text("It cannot have a token or keys.")).to_be_visible()
    expect(page.get_by_role("link", name="New token")).to_have_count(0)


def test_an_administrators_own_password_needs_the_old_one(service, visit):
    page = visit(service, "auth/user/1/password/")

    expect(page.get_by_label("Old password")).to_be_visible()

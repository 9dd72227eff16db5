"""Staff at work in Chromium."""

import io
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.docflow.dashboard.browser.controls import PHONE, button
from tests.docflow.dashboard.documents import invoice, locked
from tests.printing import LETTER, bind, render, typeset, worn
from tests.service import eventually, is_running

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"


def expect_picture(image):
    image.scroll_into_view_if_needed()
    eventually(lambda: image.evaluate("image => image.complete"))
    assert image.evaluate("image => image.naturalHeight") in (400, 1800)


def test_dropped_files_are_each_followed_to_their_end(service, visit):
    page = visit(service, "upload/")
    page.get_by_label("Tables").uncheck()
    page.get_by_label("Priority").fill("7")
    files = {"first.pdf": typeset(LETTER), "second.pdf": typeset(LETTER, LETTER), "notes.doc": b"?"}
    dragged = page.evaluate_handle(
        """files => {
            const dragged = new DataTransfer();
            for (const [name, bytes] of files) {
                dragged.items.add(new File([new Uint8Array(bytes)], name));
            }
            return dragged;
        }""",
        [[name, list(data)] for name, data in files.items()],
    )

    page.dispatch_event("#dropzone", "drop", {"dataTransfer": dragged})
    page.set_input_files("#files", {"name": "third.pdf", "mimeType": "", "buffer": typeset(LETTER)})

    expect(page.locator("#totals")).to_have_text("3 of 4 done. 1 did not work.")
    expect(page.get_by_role("row", name="notes.doc")).to_contain_text("not a PDF or an image")
    with page.context.expect_page() as opened:
        page.get_by_role("row", name="notes.doc").get_by_role("link", name="Resubmit").click()
    with opened.value as form:
        expect(form.locator("main li")).to_contain_text("notes.doc")
    page.get_by_role("link", name="second.pdf").click()
    expect(page.locator(".facts")).to_contain_text("Priority7")
    expect(page.locator(".facts")).to_contain_text("Searchable PDF, Text, Form fields")


def test_a_running_job_is_watched_stopped_and_resumed_by_keyboard(faulty, gate, visit):
    page = visit(faulty, "")
    job = faulty.api.submit(gate.document, name="held.pdf")
    command = gate.wait()
    expect(page.get_by_role("row", name="held.pdf")).to_contain_text("opening")
    page.locator("#running").press("Enter")
    expect(page.locator(f"#job-{job['id']}")).to_contain_text("Running")

    page.goto(f"jobs/?q={job['id']}")
    row, switch = page.locator(f"#job-{job['id']}"), page.locator(f"#stop-{job['id']}")
    switch.press("Space")
    expect(row).to_contain_text("Stopped")
    eventually(lambda: not is_running(command))

    gate.open()
    expect(switch).to_be_focused()
    page.keyboard.press("Space")
    expect(row).to_contain_text("Done")
    assert faulty.api.job(job)["attempts"] == 1


def test_a_locked_file_is_resubmitted_with_its_password_and_then_shown(service, visit):
    job = service.api.process(locked(typeset(invoice), "sesame"))
    page = visit(service, f"jobs/{job['id']}/")
    expect(page.locator(".notice.bad")).to_contain_text("This PDF is locked")

    button(page, "Resubmit").click()
    page.get_by_label("Password").fill("sesame")
    page.get_by_label("Markdown").check()
    button(page, "Resubmit").click()

    expect(page.get_by_role("link", name="Markdown")).to_be_visible()
    number = page.url.split("/")[-2]
    assert service.sql(f"SELECT sealed_password FROM ocr_requests WHERE id = {number}") == [("",)]
    expect(page.locator("#found-words")).to_contain_text("Garden chair")
    expect_picture(page.locator(".paper img"))


def test_a_refused_callback_is_explained_and_communicated_again(service, receiver, visit):
    receiver.status, receiver.answer = 503, MARKUP.encode()
    job = service.api.process(typeset(LETTER), callback_url=receiver.url)
    page = visit(service, f"jobs/{job['id']}/")
    expect(page.locator(".timeline")).to_contain_text("answered 503 Service Unavailable")
    expect(page.locator(".timeline pre")).to_have_text(MARKUP)

    receiver.status = 200
    button(page, "Re-communicate").dblclick()

    expect(page.locator("#summary").get_by_text("Delivered", exact=True)).to_be_visible()
    expect(page.locator(".timeline")).to_contain_text("By admin.")
    assert len(receiver.calls) == 2


def test_search_opens_the_page_at_the_hit_and_markup_stays_text(service, visit):
    pdf = typeset(LETTER, [f"An okapi {MARKUP}"], LETTER)
    job = service.api.process(pdf, name=f"{MARKUP}.pdf", reference=MARKUP)
    page = visit(service, "documents/")
    expect_picture(page.locator(f"a[href$='/{job['id']}/'] img"))

    page.get_by_role("searchbox").fill("OKAPI")
    page.keyboard.press("Enter")
    expect(page.locator(".match")).to_contain_text(f"An okapi {MARKUP}")
    page.locator(".match").click()

    expect(page.locator("#page-number")).to_have_value("2")
    expect(page.locator(".found .hit.chosen")).to_have_text("okapi")
    expect(page.locator("#found-words")).to_contain_text(MARKUP)
    expect(page.locator("#summary h2")).to_have_text(f"{MARKUP}.pdf")
    page.get_by_label("Next page").press("Enter")
    expect(page.locator("#found-words")).to_contain_text("garden chairs")
    page.goto("jobs/?q=onerror")
    expect(page.locator(f"#job-{job['id']}")).to_contain_text(f"Job {job['id']} · {MARKUP}")


def test_boxes_lie_on_a_crooked_scan_and_answer_to_their_text(service, visit):
    picture = worn(render(typeset(invoice), 200)[0], skew=2)
    job = service.api.process(bind([picture.rotate(180)], 200))
    page = visit(service, f"jobs/{job['id']}/")
    word = page.locator("#found-words span", has_text="Parasol")
    box = page.locator(f"rect[data-key={word.get_attribute('data-key')}]")

    word.hover()
    expect(box).to_have_class("pointed")
    title = page.locator(".words rect").first
    expect_picture(page.locator(".paper img"))
    darkest, _ = Image.open(io.BytesIO(title.screenshot())).convert("L").getextrema()
    assert darkest < 80, "the title's box has ink in it"

    page.get_by_label("Tables (1)").check()
    page.locator("rect[data-key=c1-2-3]").click()
    expect(page.locator(".found .chosen")).to_have_text("296.50")
    page.get_by_label("Fields (").check()
    page.locator("#found-fields").press("ArrowDown")
    expect(page.locator(".found .chosen")).to_contain_text("INV-2041")
    expect(page.locator("svg .chosen rect")).to_have_count(2)


def test_selected_jobs_download_as_one_zip_and_are_deleted(service, visit):
    jobs = [service.api.process(typeset([word]), reference="pair") for word in ("One", "Two")]
    page = visit(service, "jobs/?q=pair")
    page.get_by_label("Select every job on this page").check()

    with page.expect_download() as download:
        button(page, "Download as ZIP").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.read(f"{jobs[1]['id']} document/text.txt").strip() == b"Two"
    button(page, "Delete").click()
    expect(page.get_by_text("cannot be undone")).to_be_visible()
    button(page, "Delete").click()

    expect(page.get_by_text("No job matches")).to_be_visible()
    assert service.api.get(f"jobs/{jobs[0]['id']}/").status_code == 404


@pytest.mark.parametrize(
    ("role", "menu", "actions"),
    [
        ("Viewer", ["Overview", "Jobs", "Invoices", "Documents", "Texts"], ["zip"]),
        (
            "Operator",
            ["Overview", "Upload", "Jobs", "Invoices", "Documents", "Texts"],
            ["resubmit", "zip"],
        ),
    ],
)
def test_each_role_is_offered_only_what_it_may_do(service, visit, role, menu, actions):
    job, password = service.api.process(typeset(LETTER)), "a long enough phrase"
    page = visit(service, "auth/user/add/")
    page.get_by_label("Username").fill(role)
    page.locator("#id_password1").fill(password)
    page.locator("#id_password2").fill(password)
    page.locator(f"[name=role][value={role.lower()}]").check()
    button(page, "Save").click()
    expect(page.get_by_text("added successfully")).to_be_visible()

    page = visit(service, f"jobs/{job['id']}/", login=(role, password))

    expect(page.locator("#nav-sidebar-apps a span:last-child")).to_have_text(menu)
    offered = page.locator("#summary button").evaluate_all("all => all.map(one => one.value)")
    assert offered == actions
    page.goto("jobs/")
    expect(page.locator(f"#stop-{job['id']}")).to_be_disabled()  # it has ended
    service.api.act(job, "stop")
    page.reload()
    expect(page.locator(f"#stop-{job['id']}")).to_be_enabled(enabled=role == "Operator")
    assert page.request.get("accounts/client/").status == 403


def test_every_page_fits_a_phone_and_the_menu_opens_by_keyboard(service, visit):
    job = service.api.process(typeset(invoice), name=f"{'long' * 40}.pdf", reference="x" * 300)
    page = visit(service, "")
    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="Show or hide the menu").press("Enter")
    links = page.locator("#nav-sidebar-apps a")
    expect(links.first).to_be_visible()

    menu = links.evaluate_all("all => all.map(one => one.href)")
    for address in [*menu, f"jobs/{job['id']}/", "documents/?q=parasol"]:
        assert page.goto(address).ok
        expect(page.locator("#content")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address


def jobs_named(service, reference):
    return service.api.get("jobs/", params={"reference": reference, "limit": 100}).json()["results"]


def test_an_action_takes_exactly_the_jobs_that_the_bar_counts(service, visit):
    jobs = [service.api.submit(b"?%d" % number, reference="heap") for number in range(52)]
    page = visit(service, "jobs/?q=heap")
    every, spared = page.get_by_label("Select every job on this page"), jobs[-1]["id"]
    expect(page.locator("#matches")).to_have_text("52 jobs.")

    def select_all_that_match():
        every.check()
        button(page, "Select all that match").click()
        expect(page.locator("#selected")).to_have_text("52 selected, 2 of them on other pages")

    select_all_that_match()
    every.uncheck()
    page.locator(f"#pick-{spared}").check()
    expect(page.locator("#selected")).to_have_text("1 selected")
    button(page, "Delete").click()
    expect(page.locator("main li")).to_have_text([f"document.pdf Job {spared}"])

    page.go_back()
    select_all_that_match()
    page.locator(f"#pick-{spared}").uncheck()
    latecomer = service.api.process(b"?", reference="heap")["id"]
    expect(page.locator("#selected")).to_have_text("51 selected, 2 of them on other pages")
    button(page, "Delete").click()
    button(page, "Delete").click()

    expect(page.get_by_text("Deleted 51 jobs.")).to_be_visible()
    assert [job["id"] for job in jobs_named(service, "heap")] == [latecomer, spared]


def test_a_double_click_resubmits_once(service, visit):
    job = service.api.process(typeset(["Twice"]), reference="twice")
    page = visit(service, f"jobs/{job['id']}/")
    button(page, "Resubmit").click()

    # The first click is sent apart, since a browser may drop it when the second comes at once.
    page.locator("main form.card").evaluate(
        """form => fetch(form.getAttribute("action"), {
            method: "POST",
            body: new URLSearchParams(new FormData(form, form.querySelector("button"))),
            redirect: "manual",
        }).then(() => null)"""
    )
    button(page, "Resubmit").click()

    expect(page.get_by_text("Resubmitted 1 job.").first).to_be_visible()
    assert len([service.api.wait(one) for one in jobs_named(service, "twice")]) == 2


def test_after_back_the_filter_shows_what_the_list_shows(service, visit):
    page = visit(service, "jobs/")
    page.get_by_label("Client").select_option(index=1)
    button(page, "Find").click()
    page.wait_for_url("**client=*")

    page.go_back()

    assert page.url.endswith("/jobs/")
    expect(page.get_by_label("Client")).to_have_value("")


def test_a_ticked_row_stays_true_and_a_pause_in_updates_is_shown(faulty, gate, visit):
    job = faulty.api.submit(gate.document, name="ticked.pdf")
    gate.wait()
    page = visit(faulty, "jobs/?status=running")
    row = page.locator(f"#job-{job['id']}")
    page.locator(f"#pick-{job['id']}").check()
    # In one step, since an update could replace the name between finding and selecting it.
    select = "name => getSelection().selectAllChildren(document.querySelector(name))"
    page.evaluate(select, f"#job-{job['id']} bdi")

    faulty.api.act(job, "stop")

    expect(page.locator("#paused")).to_be_visible()
    page.evaluate("getSelection().removeAllRanges()")
    expect(row).to_contain_text("Stopped")
    expect(page.locator("#paused")).to_be_hidden()
    expect(page.locator("#selected")).to_have_text("1 selected")


def test_deleting_says_who_keeps_the_original_and_an_open_tab_learns_of_it(service, visit):
    first = service.api.process(typeset(["Shared"]), reference="shared")
    again = service.api.wait(service.api.act(first, "resubmit"))
    tab, page = visit(service, f"jobs/{again['id']}/"), visit(service, f"jobs/{first['id']}/")
    tab.expected_errors.append("404")

    button(page, "Delete").click()
    expect(page.locator("main li").last).to_contain_text(f"Job {again['id']}")
    page.get_by_label("Also delete 1 other job").check()
    button(page, "Delete").click()

    expect(page.get_by_text("Deleted 2 jobs.")).to_be_visible()
    expect(tab.get_by_text(f"Job {again['id']} has been deleted")).to_be_visible()
    assert jobs_named(service, "shared") == []


def test_an_ended_session_and_a_login_in_another_tab_lose_no_page(service, visit):
    job = service.api.process(typeset(["Session"]))
    page = visit(service, f"jobs/{job['id']}/", login=("admin", service.password))

    def log_in(tab):
        tab.get_by_label("Username").fill("admin")
        tab.get_by_label("Password").fill(service.password)
        tab.keyboard.press("Enter")
        expect(tab.locator("#summary")).to_be_visible()

    with page.context.new_page() as other:
        other.goto(page.url)
        page.context.clear_cookies(name="sessionid")
        button(other, "Resubmit").click()
        expect(other.get_by_text("Your session had ended, so nothing was done")).to_have_count(1)
        log_in(other)

    button(page, "Resubmit").click()
    expect(page.get_by_text("This makes a new job")).to_be_visible()

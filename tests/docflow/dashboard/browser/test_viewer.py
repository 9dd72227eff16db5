"""Searching and checking a document in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.docflow.dashboard.documents import invoice
from tests.printing import typeset

pytestmark = pytest.mark.browser

LEASE = [
    ["The lease is for the term.", "A notice is due before the break."],
    ["The rent is the same.", "Give the notice by post.", "Then the break notice ends the lease."],
    invoice,
    ["The break is final, with no notice."],
]


@pytest.fixture(scope="module")
def lease(service):
    return service.api.process(typeset(*LEASE), name="Lease of the café.pdf")["id"]


def test_the_viewer_opens_at_the_best_match_and_steps_through_the_others(service, visit, lease):
    page = visit(service, "documents/?q=the+break+notices")
    chosen, number = page.locator("#found-words .chosen"), page.locator("#page-number")

    page.get_by_role("link", name="Lease of the café.pdf").click()

    expect(chosen).to_have_text(["the", "break", "notice"])
    expect(page.locator("#match-status")).to_contain_text("2 of 2 on this page · found on 3 pages")
    expect(page.locator("#found-words .hit")).to_have_count(5)
    for button, page_number, words in [
        ("Next match", "4", ["The", "break"]),
        ("Next match", "4", ["notice."]),
        ("Next match", "1", ["notice"]),
        ("Previous match", "4", ["notice."]),
    ]:
        page.get_by_label(button).click()
        expect(number).to_have_value(page_number)
        expect(chosen).to_have_text(words)

    page.get_by_label("Find in this document").fill("parasols")
    page.keyboard.press("Enter")
    expect(number).to_have_value("3")
    expect(chosen).to_have_text("Parasol,")


def test_arrow_keys_move_as_they_point_and_a_failed_turn_is_seen(service, visit, lease):
    page = visit(service, f"jobs/{lease}/?page=3#viewer")
    page.get_by_label("Tables (1)").check()
    page.locator("#found-tables td", has_text="129.00").click()

    for key, text in [("Down", "148.25"), ("Right", "296.50"), ("Up", "903.00")]:
        page.locator("#found-tables").press(f"Arrow{key}")
        expect(page.locator("#found-tables .chosen")).to_have_text(text)

    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
    page.locator("#page-number").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("so this is still page 3")).to_be_in_viewport()
    expect(page.locator("#page-number")).to_have_value("3")

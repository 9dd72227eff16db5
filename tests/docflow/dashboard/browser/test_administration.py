"""An administrator at work in Chromium."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from playwright.sync_api import expect

from tests.docflow.dashboard.browser.controls import PHONE, button

pytestmark = pytest.mark.browser


def status_with(service, token):
    headers = {"Authorization": f"Bearer {token}"}
    return service.api.get("jobs/", headers=headers).status_code


def send_twice_at_once(page, submitter):
    """As a double click does, before the browser sends it a last time and shows that answer."""
    fields = submitter.evaluate("button => [...new FormData(button.form, button)]")
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}

    def send(address):
        with requests.Session() as session:
            session.trust_env = False
            return session.post(address, [tuple(field) for field in fields], cookies=cookies).text

    with ThreadPoolExecutor() as pool:
        return list(pool.map(send, [page.url] * 2))


def test_a_clients_secrets_survive_a_double_click_and_a_reload(service, visit):
    page = visit(service, "accounts/client/add/")
    page.get_by_label("Name", exact=False).first.fill("clicked-twice")
    discarded = send_twice_at_once(page, button(page, "Save"))
    button(page, "Save").click()
    token = page.get_by_label("Token").input_value()
    assert [token in answer for answer in discarded] == [True, True]
    assert status_with(service, token) == 200

    page.get_by_role("link", name="Done").click()
    page.get_by_role("link", name="New token").click()
    button(page, "Issue a new token").click()
    copied = page.get_by_label("Token").input_value()
    page.reload()

    expect(page.get_by_label("Token")).to_have_value(copied)
    assert (status_with(service, token), status_with(service, copied)) == (401, 200)


def test_a_second_tab_does_not_undo_a_demotion(service, visit):
    first = visit(service, "auth/user/add/")
    first.get_by_label("Username").fill("two-tabs")
    for field in first.locator("[type=password]").all():
        field.fill("a long enough phrase")
    first.get_by_label("Operator").check()
    button(first, "Save").click()
    first.wait_for_url("**/change/")
    address = first.url
    second = visit(service, address)

    first.get_by_label("Viewer: sees").check()
    first.get_by_label("Active").uncheck()
    button(first, "Save").click()
    first.wait_for_url("**/auth/user/")
    second.get_by_label("First name").fill("Ada")
    button(second, "Save").click()
    second.wait_for_url("**/auth/user/")

    second.set_viewport_size(PHONE)
    second.goto(address)
    expect(second.get_by_label("First name")).to_have_value("Ada")
    expect(second.get_by_label("Viewer: sees")).to_be_checked()
    expect(second.get_by_label("Active")).not_to_be_checked()
    assert second.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    second.goto(address.replace("/change/", "/delete/"))
    expect(second.locator("#content")).not_to_contain_text("User_groups")
    second.goto("activity/?q=two-tabs")
    expect(second.get_by_role("row", name="Changed role")).to_contain_text("operator → viewer")

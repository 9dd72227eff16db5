from contextlib import ExitStack, contextmanager
from functools import cache

import pytest
from playwright.sync_api import expect

from tests.chromium import chromium
from tests.service import TIMEOUT

expect.set_options(timeout=TIMEOUT * 1000)


# Not for the session: Django refuses to use a database while Playwright's event loop exists.
@pytest.fixture(scope="package")
def browser():
    with chromium() as started:
        yield started


def new_profile(browser, service):
    profile = browser.new_context(base_url=f"{service.url}/admin/")
    profile.set_default_timeout(TIMEOUT * 1000)
    return profile


@contextmanager
def checked_page(profile, url):
    errors = []
    with profile.new_page() as page:
        page.expected_errors = []  # parts of the console errors that a test provokes
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: errors.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda sent: sent.url.startswith(url) or errors.append(sent.url))
        yield page
    assert [one for one in errors if not any(e in str(one) for e in page.expected_errors)] == []


@pytest.fixture(scope="package")
def administrators_profile(browser):
    """One for each service, since logging in and filling a cache are slow."""

    @cache
    def logged_in(service):
        profile, session = new_profile(browser, service), service.log_in().cookies["sessionid"]
        profile.add_cookies([{"name": "sessionid", "value": session, "url": service.url}])
        return profile

    return logged_in


@pytest.fixture
def visit(browser, administrators_profile):
    with ExitStack() as pages:

        def visit(service, address, login=None):
            profile = new_profile(browser, service) if login else administrators_profile(service)
            page = pages.enter_context(checked_page(profile, service.url))
            page.goto(address)
            if login:
                page.get_by_label("Username").fill(login[0])
                page.get_by_label("Password").fill(login[1])
                page.keyboard.press("Enter")
                expect(page.locator("#nav-sidebar")).to_be_visible()
            return page

        yield visit

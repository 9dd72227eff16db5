"""Start the machine's Chromium for Playwright, without its own calls to the network."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.needs import program

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@contextmanager
def chromium():
    path = program("chromium-headless-shell")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)

"""Time the dashboard's viewer in Chromium, on a late page of a long document.

It needs the `dev` extra, and `chromium-headless-shell` on PATH.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from tests.chromium import chromium
from tests.printing import LETTER, typeset
from tests.service import Service

TARGET_MS = 1000
LINES_ON_A_PAGE = 42
IS_SHOWN = """number => {
    const image = document.querySelector(".paper img");
    return image?.alt === `Page ${number}` && image.complete && image.naturalWidth > 500;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("document", type=Path, nargs="?", help="by default, one is generated")
    parser.add_argument("--pages", type=int, default=500, help="of the generated document")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    lines = (LETTER * LINES_ON_A_PAGE)[:LINES_ON_A_PAGE]
    generated = [lines] * arguments.pages
    data = arguments.document.read_bytes() if arguments.document else typeset(*generated)
    with tempfile.TemporaryDirectory() as folder, Service(folder) as service:
        job = service.api.submit(data, outputs="text,tables,forms")
        while job["status"] in ("queued", "running"):
            job = service.api.job(job, wait=10)
        session = service.log_in().cookies["sessionid"]
        with chromium() as browser:
            page = browser.new_page(base_url=f"{service.url}/admin/")
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": service.url}])
            page.goto("jobs/")  # as staff come to a job, with the theme's files in their cache
            report(page, job["id"], job["pages"], arguments.repeats)


def report(page: Page, job_id: int, pages: int, repeats: int) -> None:
    """Each time is for another page, so that no picture comes from the browser's cache."""
    number = pages * 4 // 5
    first, *later = (opening(page, job_id, number - back) for back in range(repeats + 1))
    turns = [turning(page, number + on) for on in range(1, repeats + 1)]
    print(
        f"Page {number} of {pages}, until its picture and words are shown ({TARGET_MS} ms is due)"
    )
    print(f"{first:6.0f} ms  the first time since the service started")
    print(f"{statistics.median(later):6.0f} ms  later, at the median; {max(later):.0f} at most")
    print(f"{statistics.median(turns):6.0f} ms  turning to another page, at the median")


def opening(page: Page, job_id: int, number: int) -> float:
    started = time.perf_counter()
    page.goto(f"jobs/{job_id}/?page={number}", wait_until="commit")
    page.wait_for_function(IS_SHOWN, arg=number)
    return 1000 * (time.perf_counter() - started)


def turning(page: Page, number: int) -> float:
    page.fill("#page-number", str(number))
    started = time.perf_counter()
    page.keyboard.press("Enter")
    page.wait_for_function(IS_SHOWN, arg=number)
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    main()

"""The watched folders' pages in Chromium, over a real watcher."""

import pytest
from playwright.sync_api import expect

from tests.docflow.dashboard.browser.controls import button
from tests.service import Service

pytestmark = pytest.mark.browser


def test_the_list_follows_a_watch_and_an_edit_keeps_a_bucket_that_is_gone(tmp_path, visit):
    scans = tmp_path / "scans"
    scans.mkdir()
    settings = {"DOCFLOW_BUCKETS": f"inbox={scans}", "DOCFLOW_RETRY_INTERVAL": 1}
    with Service(tmp_path, DOCFLOW_WORKERS=0, DOCFLOW_WATCH_POLL=1, **settings) as service:
        page = visit(service, "buckets/watch/")
        page.locator("a[href$='/watch/add/']").first.click()
        page.locator("#id_folder").fill(f"{scans}/post")
        page.locator("#id_priority").fill("3")
        button(page, "Save").click()
        expect(page.get_by_text("so enter “post”")).to_be_visible()
        page.locator("#id_folder").fill("post")
        button(page, "Save").click()

        row = page.locator("#watches tbody tr")
        expect(row).to_contain_text("The watched folder is missing")
        (scans / "post").mkdir()
        expect(row).to_contain_text("Watching")

        service.sql("UPDATE buckets_watch SET bucket = 'gone'")
        expect(row).to_contain_text("no longer names its bucket")
        assert row.get_by_role("link").evaluate("link => link.getClientRects().length") == 1
        row.get_by_role("link", name="gone/post").click()
        page.locator("#id_priority").fill("4")
        button(page, "Save").click()
        expect(row).to_contain_text("gone/post")
        assert service.sql("SELECT bucket, priority FROM buckets_watch") == [("gone", 4)]
        page.close()  # or its next update would fail on the stopped service

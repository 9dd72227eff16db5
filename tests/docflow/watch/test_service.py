"""A scanner's folder, watched by the real service."""

import os
import unicodedata

import pytest

from benchmarks.watch import flood
from tests.printing import LETTER, typeset
from tests.service import Service, eventually

pytestmark = pytest.mark.recovery


def test_dropped_files_get_results_or_an_error_whatever_their_names(tmp_path):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    stems = ["Größe", unicodedata.normalize("NFD", "résumé"), "請求書", os.fsdecode(b"caf\xe9")]
    with Service(
        tmp_path,
        DOCFLOW_WORKERS=1,
        DOCFLOW_BUCKETS=f"inbox={inbox}",
        DOCFLOW_WATCH="inbox?write=pdf+text",
        DOCFLOW_WATCH_POLL=1,
        DOCFLOW_WATCH_SETTLE=1,
    ) as service:
        for stem in stems:
            (inbox / f"{stem}.pdf").write_bytes(typeset(LETTER))
        (inbox / "notes.pdf").write_text("Not a PDF at all")
        expected = [inbox / "notes.error.txt", *(inbox / f"{stem}_ocr.pdf" for stem in stems)]
        eventually(lambda: all(path.exists() for path in expected))
        jobs = service.api.get("jobs/").json()["results"]
    assert all(LETTER[0] in (inbox / f"{stem}_ocr.txt").read_text() for stem in stems)
    assert "notes.pdf was not processed (unsupported_type)" in expected[0].read_text()
    names = sorted(job["file_name"] for job in jobs)
    assert names == ["Größe.pdf", "caf\ufffd.pdf", "notes.pdf", "résumé.pdf", "請求書.pdf"]


def test_files_dropped_at_once_get_one_set_of_results_each_despite_a_crash(tmp_path):
    outcome = flood(tmp_path, 40, servers=2)
    assert (outcome.jobs, outcome.missing, outcome.surplus, outcome.wrong) == (40, [], [], [])

"""Time a ten-page Word file through the running service, from its upload to its results.

It needs the `dev` extra, and LibreOffice.
"""

import argparse
import statistics
import tempfile
import time

from tests.post import paragraph, table, word_file
from tests.printing import LETTER
from tests.service import Service

TARGET_SECONDS, PAGES = 2, 10


def report(edition: int) -> bytes:
    """Each page has a heading, about 350 words of prose and a table."""
    rows = [["Item", "Count", "Price"], *([f"Part {n}", f"{n}", f"{n * 7}.50"] for n in range(8))]
    prose = paragraph(" ".join((" ".join(LETTER).split() * 70)[:70]))
    pages = (
        paragraph(f"Section {number} of edition {edition}", "Heading1", new_page=number > 1)
        + prose * 5
        + table(rows)
        + paragraph("End of the section.")
        for number in range(1, PAGES + 1)
    )
    return word_file(*pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    seconds = []
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder, Service(folder) as service:
        for data in map(report, range(repeats)):
            started = time.monotonic()
            job = service.api.process(data, name="report.docx")
            seconds.append(time.monotonic() - started)
            assert (job["status"], job["pages"], job["warnings"]) == ("done", PAGES, []), job
    print(
        f"{PAGES} pages of Word: median {statistics.median(seconds):.2f} s, "
        f"first {seconds[0]:.2f} s, slowest {max(seconds):.2f} s; the target is {TARGET_SECONDS} s"
    )


if __name__ == "__main__":
    main()

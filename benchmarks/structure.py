"""Time reading order, fields, blocks and Markdown on generated pages, in CPU milliseconds."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from analysis import analyse
from analysis.forms.finder import find_fields
from analysis.text.words import runs
from analysis.writers.blocks import page_blocks
from analysis.writers.markdown import write_markdown
from ocr.order import arrange
from ocr.page import Line, Page
from tests.analysis.reports import outline, report
from tests.analysis.sketching import HEIGHT, WIDTH, analysed, words_at

COLUMNS = 20


def grid(cells: int, cell: str) -> Page:
    text = "".join(f"{cell}{column:02}    " for column in range(COLUMNS))
    lines = [Line(words_at(text, 0, row)) for row in range(cells // COLUMNS)]
    return Page(1, 100 + WIDTH * len(text), 300 + HEIGHT * len(lines), lines)


def milliseconds(step: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        step()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def measure(name: str, page: Page, folder: Path) -> None:
    fragments = [run for line in page.lines for run in runs(line)]
    result = analyse(page, tables=True, forms=True)
    steps = {
        "order": lambda: arrange(fragments),
        "fields": lambda: find_fields(page, result.tables),
        "blocks": lambda: page_blocks(result),
        "Markdown": lambda: write_markdown([result], folder),
    }
    times = ", ".join(f"{step} {milliseconds(run):.1f}" for step, run in steps.items())
    print(f"{name} ({len(page.words)} words): {times}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=5000, help="on the largest page")
    largest = parser.parse_args().cells
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for columns in 1, 2:
            page = analysed(report(outline(0, 8), columns), folder)[0].page
            measure(f"report in {columns} column(s)", page, folder)
        for cells in largest // 10, largest:
            measure(f"{cells} cells", grid(cells, "1.2"), folder)
            measure(f"{cells} fields", grid(cells, "Size: "), folder)


if __name__ == "__main__":
    main()

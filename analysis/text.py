"""The `text` output: text.txt and lines.json."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct

from analysis import AnalysedPage
from analysis.jsonfile import json_list, shown
from ocr.page import Line, Page


class ShownWord(Struct, gc=False):
    text: str
    box: list[float]
    confidence: float


def write_text(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    with (
        (folder / "text.txt").open("w", encoding="utf-8", newline="\n") as text,
        json_list(folder / "lines.json", "pages") as add,
    ):
        for index, analysed in enumerate(pages):
            page = analysed.page
            text.write("\f" * bool(index) + "".join(f"{line.text}\n" for line in page.lines))
            add([_describe_page(page)])
    return ["text.txt", "lines.json"]


def _describe_page(page: Page) -> dict[str, Any]:
    return {
        "page": page.number,
        "width": round(page.width, 2),
        "height": round(page.height, 2),
        "turn": page.turn,
        "skew": round(page.skew, 2),
        "lines": [_describe_line(page, line) for line in page.lines],
    }


def _describe_line(page: Page, line: Line) -> dict[str, Any]:
    # Rounding is slow, and most words need none: those of a digital page are all certain.
    words = [
        ShownWord(w.text, shown(page, w.box), round(w.confidence, 3) if w.scanned else w.confidence)
        for w in line.words
    ]
    return {"text": line.text, "box": shown(page, line.box), "words": words}

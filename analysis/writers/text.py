"""The `text` output: text.txt and lines.json."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from analysis import AnalysedPage
from analysis.text.geometry import output_box
from analysis.text.words import marked_text, unread_boxes, watermarks
from analysis.writers.jsonfile import json_list
from ocr.page import Line, Page


def write_text(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    with (
        (folder / "text.txt").open("w", encoding="utf-8", newline="\n") as text,
        json_list(folder / "lines.json", "pages") as add,
    ):
        for index, analysed in enumerate(pages):
            page = analysed.page
            lines = (f"{marked_text(line.words)}\n" for line in page.lines + watermarks(page))
            text.write("\f" * bool(index) + "".join(lines))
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
        "watermarks": [_describe_line(page, line) for line in page.watermarks],
        "unread": [output_box(page, box) for box in unread_boxes(page)],
    }


def _describe_line(page: Page, line: Line) -> dict[str, Any]:
    words = [
        {"text": w.text, "box": output_box(page, w.box), "confidence": round(w.confidence, 3)}
        | ({"struck": True} if w.struck else {})
        for w in line.words
    ]
    return {"text": line.text, "box": output_box(page, line.box), "words": words}

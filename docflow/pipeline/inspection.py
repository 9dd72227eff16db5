"""Draw and describe what the analysis finds on one page, for `docflow inspect`."""

import io
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from analysis import AnalysedPage
from analysis.diagnostics import Decision, decisions
from analysis.layout import Region, find_layout
from docflow.pipeline import steps
from docflow.pipeline.options import Options
from ocr import DocumentError
from ocr.page import Box, Page, Point

LONGEST_SIDE, LEGEND_HEIGHT, LABEL_SIZE = 2000, 36, 16  # pixels
COLOURS = {
    "word": "#a8a8a8",
    "rule": "#00b0c8",
    "zone": "#c8a000",
    "region": "#9040d0",
    "kept table": "#008a20",
    "dropped table": "#e00000",
    "key": "#0050ff",
    "value": "#e07800",
}
Numbered = list[tuple[str, Decision]]  # each with its label, such as "T1"


def inspect_page(path: Path, options: Options, number: int, scratch: Path) -> tuple[bytes, str]:
    """Return a PNG of the page with what was found on it, and a report of the decisions."""
    opened = steps.open_file(path, options, scratch, steps.Conversion(path.resolve().name))
    if number > opened.pages:
        raise DocumentError("no_such_page", f"The file ends at page {opened.pages}.")
    path = opened.replacement or path
    made: list[Decision] = []
    token = decisions.set(made)
    try:
        analysed = steps.decode_page(steps.read_page(path, options, number))
    finally:
        decisions.reset(token)
    page = analysed.page
    regions, numbered = find_layout(page, analysed.tables, analysed.fields), list(_numbered(made))
    picture = Picture(page, steps.draw_page(path, options, number, LONGEST_SIDE, page.turn))
    picture.add_findings(analysed, regions, numbered)
    summary = (
        f"Page {number}: words={len(page.words)} rules={len(page.rules)} regions={len(regions)} "
        f"tables={len(analysed.tables)} fields={len(analysed.fields)}"
    )
    warnings = [f"warning {warning.code}: {warning.message}" for warning in page.warnings]
    lines = [_describe(page, label, decision) for label, decision in numbered]
    return picture.as_png(), "\n".join([summary, *warnings, *lines])


def _numbered(made: list[Decision]) -> Iterator[tuple[str, Decision]]:
    """Label the decisions from the top down. A table that passes may still be dropped later."""
    tables = {decision.box: decision for decision in made if decision.kind == "table"}
    for kind in "table", "field", "key", "signature":
        chosen = tables.values() if kind == "table" else [d for d in made if d.kind == kind]
        ordered = sorted(chosen, key=lambda decision: (round(decision.box.top), decision.box.left))
        yield from ((f"{kind[0].upper()}{n}", each) for n, each in enumerate(ordered, 1))


def _describe(page: Page, label: str, decision: Decision) -> str:
    details = [
        f"{name}={value:.1f}" if isinstance(value, float) else f"{name}={value!r}"
        for name, value in decision.details.items()
    ]
    box = [round(edge) for edge in page.bounds(decision.box)]
    verdict = "kept" if decision.kept else "dropped"
    return " ".join([label, decision.kind, verdict, str(box), *details, "-", decision.reason])


class Picture:
    """The page, faded so that the outlines stand out, with a legend under it."""

    def __init__(self, page: Page, jpeg: bytes) -> None:
        original = Image.open(io.BytesIO(jpeg)).convert("RGB")
        self._page, self._scale = page, original.width / page.width
        self._image = Image.new("RGB", (original.width, original.height + LEGEND_HEIGHT), "white")
        self._image.paste(original.point(lambda level: 100 + level * 155 // 255))
        self._draw = ImageDraw.Draw(self._image)
        self._font = ImageFont.load_default(LABEL_SIZE)
        x = float(LABEL_SIZE)
        for name in COLOURS:
            self._label((x, original.height + LEGEND_HEIGHT / 2), name, name, "lm")
            x += self._font.getlength(name) + LABEL_SIZE

    def add_findings(
        self, analysed: AnalysedPage, regions: list[Region], numbered: Numbered
    ) -> None:
        for word in self._page.words:
            self._outline(word.box, "word", 1)
        for rule in self._page.rules:
            self._outline(rule, "rule", 3)
        zones = defaultdict(list)
        for word in self._page.words:
            zones[word.zone].append(word.box)
        for boxes in zones.values() if len(zones) > 1 else ():
            self._outline(Box.around(boxes).grown(4), "zone")
        for region in regions:
            corners = self._outline(region.box.grown(2), "region", 1)
            self._label(corners[1], region.kind.lower(), "region", "rd")
        for cell in (cell for table in analysed.tables for cell in table.cells):
            self._outline(cell.box.grown(-min(1, cell.box.width / 2)), "kept table", 1)
        for field in analysed.fields:
            key = self._outline(field.key_box, "key")
            value = self._outline(field.value_box, "value")
            self._draw.line([key[2], value[3]], COLOURS["value"], 2)
        for signature in analysed.signatures or ():
            self._outline(signature.box, "value")
        for label, decision in numbered:
            if decision.kind == "table":
                colour = "kept table" if decision.kept else "dropped table"
                corner = self._outline(decision.box, colour, 3)[0]
                self._label(corner, f"{label} {decision.reason.partition(':')[0]}", colour, "ld")
            elif decision.kept:
                self._label(self._corners(decision.box)[0], label, "key", "ra")

    def as_png(self) -> bytes:
        file = io.BytesIO()
        self._image.save(file, "PNG")
        return file.getvalue()

    def _corners(self, box: Box) -> list[Point]:
        return [(x * self._scale, y * self._scale) for x, y in self._page.corners(box)]

    def _outline(self, box: Box, colour: str, width: int = 2) -> list[Point]:
        corners = self._corners(box)
        self._draw.line([*corners, corners[0]], COLOURS[colour], width)
        return corners

    def _label(self, at: Point, text: str, colour: str, anchor: str) -> None:
        fill = COLOURS[colour]
        self._draw.text(at, text, fill, self._font, anchor, stroke_width=2, stroke_fill="white")

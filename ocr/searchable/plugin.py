"""docflow's OCR as an OCRmyPDF plugin, so that OCRmyPDF needs no Tesseract.

It also works by itself: `ocrmypdf --plugin ocr.searchable.plugin scan.pdf out.pdf`.
"""

from argparse import ArgumentParser
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from ocrmypdf import hookimpl
from ocrmypdf.builtin_plugins import tesseract_ocr
from ocrmypdf.hocrtransform import BoundingBox, OcrClass, OcrElement
from ocrmypdf.pluginspec import OcrEngine, OrientationConfidence
from PIL import Image

from ocr import languages
from ocr.page import Line, Page


class DocflowOcrEngine(OcrEngine):
    @staticmethod
    def version() -> str:
        return version("docflow")

    @staticmethod
    def creator_tag(options: Any) -> str:
        return f"docflow {DocflowOcrEngine.version()}"

    def __str__(self) -> str:
        return self.creator_tag(None)

    @staticmethod
    def languages(options: Any) -> set[str]:
        # OCRmyPDF asks for English by default, which PP-OCR reads without a language file.
        return {"eng", *languages.installed()}

    @staticmethod
    def get_orientation(input_file: Path, options: Any) -> OrientationConfidence:
        return OrientationConfidence(angle=0, confidence=0.0)

    @staticmethod
    def supports_generate_ocr() -> bool:
        return True

    @staticmethod
    def generate_ocr(
        input_file: Path, options: Any, page_number: int = 0
    ) -> tuple[OcrElement, str]:
        from ocr.scan import read_scan

        with Image.open(input_file) as image:
            grey, dpi = image.convert("L"), float(image.info["dpi"][0])
        scale = dpi / 72
        width, height = grey.width / scale, grey.height / scale
        codes = [code for code in options.languages if code in languages.installed()]
        page = read_scan(grey, page_number + 1, width, height, codes, may_turn=False)
        return _page_element(page, scale, dpi), page.text

    @staticmethod
    def generate_hocr(*arguments: Any, **keywords: Any) -> NoReturn:
        raise NotImplementedError("docflow hands over its words through generate_ocr")

    generate_pdf = generate_hocr


def _page_element(page: Page, scale: float, dpi: float) -> OcrElement:
    return OcrElement(
        OcrClass.PAGE,
        BoundingBox(0, 0, page.width * scale, page.height * scale),
        children=[_line_element(line, scale) for line in page.lines],
        dpi=dpi,
        page_number=page.number - 1,
    )


def _line_element(line: Line, scale: float) -> OcrElement:
    words = [
        OcrElement(OcrClass.WORD, BoundingBox(*word.box.scaled(scale)), text=word.text)
        for word in line.words
    ]
    return OcrElement(OcrClass.LINE, BoundingBox(*line.box.scaled(scale)), children=words)


@hookimpl
def initialize(plugin_manager: Any) -> None:
    # Tesseract's plugin demands its program even when another engine is used.
    plugin_manager.set_blocked(tesseract_ocr.__name__)


@hookimpl
def register_options() -> dict[str, Any]:
    # OCRmyPDF validates these options whichever the engine.
    return {"tesseract": tesseract_ocr.TesseractOptions}


@hookimpl
def add_options(parser: ArgumentParser) -> None:
    tesseract_ocr.TesseractOptions.add_arguments_to_parser(parser)


@hookimpl
def get_ocr_engine() -> DocflowOcrEngine:
    return DocflowOcrEngine()

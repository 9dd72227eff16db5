"""Barcodes, patch codes and blank pages, from pixels alone."""

import cv2
import numpy as np
import pytest

from ocr import Box
from ocr.separation import thresholds as th
from ocr.separation.barcodes import find_candidates, read_barcodes
from ocr.separation.blank import is_blank
from ocr.separation.patch_codes import find_patch_t
from ocr.separation.raster import MM_PER_POINT, Raster
from tests.batches import PATCH_T, barcode, bars, faint_line, printed, scanned
from tests.printing import LETTER

DPI = 150
EMPTY, TEXT = printed([], DPI), printed(LETTER * 5, DPI)


def raster(image, dpi=DPI):
    return Raster(np.asarray(image), dpi / 25.4)


def side(page, back=None, **paper):
    return raster(scanned(printed(page, DPI), back, DPI, **paper))


def patches(image):
    return find_patch_t(raster(image).reduced(th.OVERVIEW_RESOLUTION))


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 7, 15])
def test_patch_t_is_found_at_any_turn(angle):
    sheet = scanned(printed(lambda canvas: bars(canvas, x=250), DPI), dpi=DPI)
    assert patches(sheet.rotate(angle, expand=True, fillcolor=240))


@pytest.mark.parametrize(
    "draw",
    [
        lambda canvas: bars(canvas, (0.2, 0.08, 0.08, 0.2)),  # patch 2
        lambda canvas: bars(canvas, (0.2, 0.2, 0.2, 0.2)),
        lambda canvas: bars(canvas, PATCH_T, length=40),
        lambda canvas: barcode(canvas, "A1B2C3", "Code128", 40, 300, (500, 250)),
    ],
)
def test_other_bars_are_not_patch_t(draw):
    assert patches(printed(draw, DPI)) == []


@pytest.mark.parametrize(
    ("kind", "text", "size", "angle"),
    [
        ("Code39", "AB/CD123", (160, 24), 0),
        ("Code128", "asn-00123", (150, 18), 25),
        ("Code128", "asn-00123", (150, 18), 90),
        ("QRCode", "Größe\n12", (26, 26), 10),
        ("DataMatrix", "ASN7", (24, 24), 0),
    ],
)
def test_a_label_is_read_and_placed(kind, text, size, angle):
    page = printed(lambda canvas: barcode(canvas, text, kind, 300, 500, size, angle), 300)
    full = raster(scanned(np.minimum(page, cv2.resize(TEXT, page.shape[::-1])), dpi=300), 300)

    (code,) = read_barcodes(full, find_candidates(full.reduced(th.OVERVIEW_RESOLUTION)))

    assert (code.format, code.text) == (kind, text)
    corner = 300 * MM_PER_POINT, 342 * MM_PER_POINT
    assert Box(*code.box).grown(5).contains(corner)


@pytest.mark.parametrize("seed", range(3))
def test_specks_holes_and_show_through_leave_a_page_blank(seed):
    assert is_blank(side([], TEXT, seed=seed))


def test_the_back_of_a_separator_and_a_folded_sheet_are_blank():
    def folds(canvas):
        canvas.setStrokeGray(0.7)
        canvas.lines([(0, 280, 596, 283), (0, 560, 596, 558)])

    assert is_blank(side([], printed(bars, DPI), show_through=0.15))
    assert is_blank(side(folds))


def pencil_line(canvas, width=1):
    canvas.setLineWidth(width)
    canvas.setStrokeGray(0.8)
    canvas.line(100, 300, 480, 300)


def initials(canvas):
    canvas.bezier(300, 100, 330, 140, 290, 140, 325, 100)


@pytest.mark.parametrize("back", [None, TEXT], ids=["alone", "with show-through"])
@pytest.mark.parametrize(
    "draw",
    [
        faint_line(grey=0.85, points=8),
        faint_line(grey=0.75, y=700),
        faint_line("7", grey=0, y=30),
        pencil_line,
        lambda canvas: pencil_line(canvas, width=6),
        initials,
        lambda canvas: canvas.rect(100, 100, 300, 300, fill=1),
    ],
)
def test_one_mark_keeps_a_page(draw, back):
    assert not is_blank(side(draw, back))

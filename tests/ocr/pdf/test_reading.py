"""Each page is judged on its own: trusted, read, or replaced."""

import numpy as np
import pikepdf
import pytest
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont
from PIL import Image, ImageFilter
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import ttfonts

from ocr import limits
from ocr.page import Page
from ocr.pdf.reading import PageReader
from ocr.pdf.rendering import Renderer
from ocr.searchable.font import deflated
from tests.ocr.specimens import (
    WORDS,
    assert_letter_in_place,
    digital,
    drawn,
    edited,
    overlaid,
    picture,
    read,
    scanned,
)
from tests.printing import LETTER, bind

STAMP = b"BT /F1 9 Tf 20 12 Td (RECEIVED 0042) Tj ET"
OLD_LAYER = b"BT /F1 12 Tf %s 60 110 Td (Tbank yon f0r ycur ordcr) Tj ET"


def codes(page):
    return [notice.code for notice in page.warnings]


@pytest.mark.parametrize("media_box", [[-100, -50, 260, 130], [-900, -900, 2000, 2000]])
def test_coordinates_start_at_the_visible_corner(tmp_path, media_box):
    def shift(pdf, page):
        page.contents_add(b"1 0 0 1 -100 -50 cm\n", prepend=True)
        page.MediaBox, page.CropBox = media_box, [-100, -50, 260, 130]

    for data in (scanned(), digital()):
        assert_letter_in_place(read(tmp_path, edited(data, shift))[0])


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_scan_stored_sideways_is_read_as_it_is_shown(tmp_path, rotation):
    stored = bind([picture().rotate(rotation, expand=True)], dpi=200)
    (page,) = read(tmp_path, edited(stored, lambda _, page: page.rotate(rotation, relative=True)))
    assert page.turn == 0
    assert_letter_in_place(page)


def test_a_page_fed_upside_down_is_turned_with_its_stamp(tmp_path):
    (page,) = read(tmp_path, overlaid(bind([picture().rotate(180)], dpi=200), drawn(STAMP)))
    assert_letter_in_place(page)
    (stamp,) = (word for word in page.words if word.text == "RECEIVED")
    assert (page.turn, stamp.turn) == (180, 180) and stamp.box.contains((320, 15))


def test_sizes_allow_for_the_user_unit(tmp_path):
    for data in (scanned(), digital()):
        (page,) = read(tmp_path, edited(data, lambda _, page: setattr(page, "UserUnit", 2)))
        assert (page.width, page.height) == (720, 360)
        assert_letter_in_place(page, scale=2)


def test_a_page_of_too_many_pixels_is_read_coarser_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_READ_PIXELS", 600_000)
    (page,) = read(tmp_path, scanned())
    assert_letter_in_place(page)
    assert codes(page) == ["reduced_resolution"]


def test_digital_and_scanned_pages_in_one_file_are_each_read_their_way(tmp_path):
    (tmp_path / "scan.pdf").write_bytes(scanned())
    with pikepdf.open(tmp_path / "scan.pdf") as scan:
        data = edited(digital(), lambda pdf, _: pdf.pages.extend(scan.pages))
    pages = read(tmp_path, data)
    assert [{word.scanned for word in page.words} for page in pages] == [{False}, {True}]
    assert_letter_in_place(pages[1])


def test_a_scan_with_a_stamp_gives_both_once(tmp_path):
    (page,) = read(tmp_path, overlaid(scanned(), drawn(STAMP)))
    assert_letter_in_place(page)
    assert page.lines[-1].text == "RECEIVED 0042" and page.text.count("RECEIVED") == 1
    assert not page.replaces_text


def test_text_set_over_a_picture_of_itself_is_not_doubled(tmp_path):
    (page,) = read(tmp_path, overlaid(scanned(), digital()))
    assert page.text == "\n".join(LETTER)


def test_a_scan_whose_image_is_corrupt_says_so(tmp_path):
    def cut(pdf, page):
        for image in page.Resources.XObject.values():
            image.write(image.read_raw_bytes()[:2000], filter=pikepdf.Name.DCTDecode)

    assert codes(read(tmp_path, edited(bind([picture()], dpi=200), cut))[0]) == ["damaged_page"]


def with_picture(image):
    def draw(canvas):
        canvas.drawString(20, 165, "Before the picture")
        canvas.drawImage(ImageReader(image), 40, 30, 300, 120)
        canvas.drawString(20, 10, "After the picture")

    return digital(draw)


def test_a_picture_of_text_is_read_in_its_place(tmp_path):
    (page,) = read(tmp_path, with_picture(picture().crop((100, 80, 933, 413))))
    assert [line.words[0].scanned for line in page.lines] == [False, True, True, True, False]
    assert all(page.text.count(word) == 1 for word in WORDS)


@pytest.mark.parametrize(("alpha", "rendered"), [(255, False), (0, True)])
def test_a_scan_is_rendered_only_if_its_mask_hides_something(
    tmp_path, monkeypatch, alpha, rendered
):
    def mask(pdf, page):
        [image] = page.Resources.XObject.values()
        data = bytes([alpha]) + b"\xff" * (image.Width * image.Height - 1)
        entries = {key: image.get(f"/{key}") for key in ("Subtype", "Width", "Height")}
        grey = pikepdf.Name.DeviceGray
        image.SMask = deflated(pdf, data, BitsPerComponent=8, ColorSpace=grey, **entries)

    renders, render = [], Renderer._render
    monkeypatch.setattr(Renderer, "_render", lambda *a, **k: renders.append(1) or render(*a, **k))
    (page,) = read(tmp_path, edited(scanned(), mask))
    assert_letter_in_place(page)
    assert bool(renders) == rendered


def test_a_photograph_is_not_read(tmp_path, monkeypatch):
    monkeypatch.delattr(PageReader, "_recognise")
    noise = np.random.default_rng(0).integers(0, 255, (240, 600), np.uint8)
    photograph = Image.fromarray(noise).filter(ImageFilter.GaussianBlur(1))
    (page,) = read(tmp_path, with_picture(photograph))
    assert page.text == "Before the picture\nAfter the picture" and len(page.figures) == 1


@pytest.mark.parametrize("shift", [3, 0xE000])
def test_text_with_a_wrong_character_map_is_read_by_ocr(tmp_path, shift):
    def garble(pdf, page):
        pairs = b"".join(b"<%02x> <%04x>\n" % (code, code + shift) for code in range(33, 123))
        cmap = b"1 begincodespacerange <00> <ff> endcodespacerange 90 beginbfchar\n%sendbfchar"
        for font in page.Resources.Font.values():
            font.ToUnicode = pdf.make_stream(cmap % pairs)

    (page,) = read(tmp_path, overlaid(edited(digital(), garble), drawn(STAMP)))
    assert_letter_in_place(page)
    assert [word.text for word in page.words if not word.scanned] == ["RECEIVED", "0042"]
    assert page.replaces_text and codes(page) == ["garbage_text_replaced"]


def test_a_lone_word_that_extracts_as_signs_is_read_by_ocr(tmp_path):
    def garble(pdf, page):
        pairs = b"<50> <0022> <68> <0037> <6f> <002b> <6e> <0025> <65> <002d>"
        page.Resources.Font.F1.ToUnicode = pdf.make_stream(b"5 beginbfchar %s endbfchar" % pairs)

    data = edited(drawn(b"BT /F1 12 Tf 60 110 Td (Phone) Tj ET"), garble)
    assert read(tmp_path, data)[0].text == "Phone"


@pytest.mark.parametrize("layer", [b"", b"BT /F1 12 Tf 3 Tr 60 110 Td (Phone) Tj ET"])
def test_text_that_extracts_as_nothing_is_read_by_ocr(tmp_path, layer):
    def mute(pdf, page):
        pairs = b" ".join(b"<%02x> <0020>" % code for code in b"Phone")
        page.Resources.Font.F1.ToUnicode = pdf.make_stream(b"5 beginbfchar %s endbfchar" % pairs)

    muted = edited(drawn(b"BT /F1 12 Tf 60 110 Td (Phone) Tj ET"), mute)
    assert read(tmp_path, overlaid(muted, drawn(layer)))[0].text == "Phone"


def test_codes_that_only_look_like_garbage_are_kept(tmp_path):
    lines = ["XKCD WXYZ BBFG HJKM", "PQVW ZZTP KLMX GHBC"]
    (page,) = read(tmp_path, digital(lines))
    assert page.text == "\n".join(lines) and not page.replaces_text


@pytest.mark.parametrize(("mode", "under"), [(b"3 Tr", False), (b"0 Tr", True)])
def test_an_old_ocr_layer_is_replaced(tmp_path, mode, under):
    data = overlaid(scanned(), drawn(OLD_LAYER % mode), under=under)
    (page,) = read(tmp_path, data)
    assert_letter_in_place(page)
    assert "ordcr" not in page.text
    assert page.replaces_text and codes(page) == ["old_ocr_replaced"]
    assert read(tmp_path, data, trust_text=True)[0].text == "Tbank yon f0r ycur ordcr"


def test_an_old_layer_is_kept_when_nothing_can_be_read(tmp_path):
    def invisible(canvas):
        for row, line in enumerate(LETTER):
            canvas.drawString(60, 110 - 17 * row, line, mode=3)

    blank = bind([Image.new("1", (1000, 500), 1)], dpi=200)
    (page,) = read(tmp_path, overlaid(blank, digital(invisible)))
    assert page.text == "\n".join(LETTER)
    assert not page.replaces_text and codes(page) == ["old_ocr_kept"]


class Outliner(BasePen):
    def __init__(self, glyphs, path):
        super().__init__(glyphs)
        self._moveTo = lambda point: path.moveTo(*point)
        self._lineTo = lambda point: path.lineTo(*point)
        self._curveToOne = lambda a, b, c: path.curveTo(*a, *b, *c)


@pytest.mark.parametrize("heading", ["", "Notice"])
def test_lettering_drawn_as_outlines_is_read(tmp_path, heading):
    font = TTFont(ttfonts.TTFOpenFile("Vera.ttf")[1])
    glyphs, names = font.getGlyphSet(), font.getBestCmap()

    def draw(canvas):
        canvas.drawString(20, 150, heading)
        canvas.transform(14 / 2048, 0, 0, 14 / 2048, 20, 90)
        for glyph in (glyphs[names[ord(letter)]] for letter in "garden chairs for sale"):
            path = canvas.beginPath()
            glyph.draw(Outliner(glyphs, path))
            if path._code:
                canvas.drawPath(path, stroke=0, fill=1)
            canvas.translate(glyph.width, 0)

    assert read(tmp_path, digital(draw))[0].text == f"{heading}\ngarden chairs for sale".strip()


def garble_digits(pdf, page):
    pairs = b" ".join(b"<%02x> <%04x>" % (code, code + 0xE000) for code in b"0123456789")
    page.Resources.Font.F1.ToUnicode = pdf.make_stream(b"10 beginbfchar %s endbfchar" % pairs)


@pytest.mark.parametrize("is_legible", [True, False])
def test_a_garbled_word_that_its_region_misses_is_read_alone_or_reported(
    tmp_path, monkeypatch, is_legible
):
    monkeypatch.setattr("ocr.scan.read_scan", lambda _, *page, **__: Page(*page[:3]))
    if not is_legible:
        monkeypatch.setattr("ocr.scan.lettering.read_word", lambda _: ("", 0.0))
    content = b"BT /F1 9 Tf 60 110 Td (4870) Tj 0 -40 Td (25) Tj ET"
    (page,) = read(tmp_path, edited(drawn(content), garble_digits))
    assert page.text.split() == (["4870", "25"] if is_legible else [])
    assert sum(len(warning.boxes) for warning in page.warnings) == (0 if is_legible else 2)


def test_a_garbled_word_under_a_black_box_is_not_read_alone(tmp_path):
    words = b"BT /F1 9 Tf 60 110 Td (4870) Tj 0 -40 Td (2591) Tj ET"
    (page,) = read(tmp_path, edited(drawn(words + b" 55 65 40 16 re f"), garble_digits))
    assert page.text.split() == ["4870"]

"""Whole documents through the three steps, with the real engine."""

import io
import tracemalloc

import pikepdf
import pytest
from msgspec import msgpack
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from analysis import AnalysedPage
from docflow.pipeline import steps
from docflow.pipeline.options import Options, parse_outputs
from docflow.pipeline.outputs import DEFAULT_OUTPUTS
from tests import needs
from tests.commands import written
from tests.layers import (
    PROSE,
    READERS,
    image_streams,
    lines_in,
    looks_the_same,
    page_of,
    pdfium_text,
    signed,
)
from tests.printing import LETTER, bind, render, scan, typeset, worn

SMALL = (400, 160)


def convert(data, folder, **options):
    """The searchable PDF's path, the text, and the codes of the warnings."""
    source, options = written(folder / "upload", data), Options(("pdf", "text"), **options)
    opened = steps.open_file(source, options, folder)
    pages = [steps.read_page(source, options, number + 1) for number in range(opened.pages)]
    assembled = steps.assemble(source, options, iter(pages), folder)
    assert source.read_bytes() == data
    codes = [warning.code for warning in opened.warnings + assembled.warnings]
    return folder / "searchable.pdf", (folder / "text.txt").read_text().strip(), codes


@pytest.mark.parametrize("read", READERS)
def test_a_skewed_colour_scan_copies_out_as_printed_and_keeps_its_image(tmp_path, read):
    original = bind([worn(render(typeset(LETTER, size=SMALL))[0], skew=2.5).convert("RGB")])
    path, text, _ = convert(original, tmp_path)
    assert lines_in(read(path)) == text.splitlines() == LETTER
    assert image_streams(path) == image_streams(tmp_path / "upload")
    assert path.stat().st_size < len(original) + 5000


def test_a_sheet_fed_upside_down_comes_back_upright(tmp_path):
    upright = render(typeset(LETTER, size=SMALL))[0].convert("1", dither=Image.Dither.NONE)
    path, text, _ = convert(bind([upright.rotate(180)]), tmp_path)
    assert pdfium_text(path).splitlines() == text.splitlines() == LETTER
    with pikepdf.open(path) as pdf:
        assert pdf.pages[0].Rotate == 180


def test_poor_old_ocr_is_replaced_and_a_second_pass_does_not_double_the_text(tmp_path):
    def old_layer(canvas):
        canvas.drawString(60, 90, "Tbank yov f0r yovr ordcr", mode=3)

    pdf, buffer = pikepdf.open(io.BytesIO(scan(LETTER, size=SMALL))), io.BytesIO()
    layer = pikepdf.open(io.BytesIO(typeset(old_layer, size=SMALL)))
    pdf.pages[0].add_overlay(layer.pages[0])
    pdf.save(buffer)
    data = buffer.getvalue()
    for name in ("first", "second"):
        path, text, _ = convert(data, tmp_path / name)
        assert pdfium_text(path).splitlines() == text.splitlines() == LETTER
        assert looks_the_same(buffer.getvalue(), path)
        data = path.read_bytes()


def test_a_signed_scan_is_read_and_its_copy_is_marked_unsigned(tmp_path):
    path, text, codes = convert(signed(scan(LETTER, size=SMALL)), tmp_path)
    assert LETTER[0] in text
    assert "signature_removed" in codes
    assert b"ByteRange" not in path.read_bytes()


@pytest.mark.parametrize(
    ("language", "font", "phrase"),
    [
        ("heb", "DejaVuSans.ttf", "הילדים הלכו לבית הספר בבוקר"),
        ("chi_sim", "NotoSansCJK-Regular.ttc", "我们今天在学校学习中国历史"),
    ],
    ids=["Hebrew", "Chinese"],
)
def test_a_phrase_in_another_script_is_found_as_typed(tmp_path, language, font, phrase):
    needs.language(language)
    image = Image.new("L", (1300, 300), 255)
    face = ImageFont.truetype(needs.font(font), 50, layout_engine=ImageFont.Layout.BASIC)
    ImageDraw.Draw(image).text((150, 110), phrase[:: -1 if language == "heb" else 1], font=face)
    path, text, _ = convert(bind([image]), tmp_path, language=language)
    assert phrase in text
    assert pdfium_text(path) == text


def test_a_page_that_failed_keeps_its_place_and_is_named(tmp_path):
    source, options = written(tmp_path / "upload", typeset(["one"], ["two"])), Options()
    pages = [steps.unread_page(1, "It timed out."), steps.read_page(source, options, 2)]
    (warning,) = steps.assemble(source, options, pages, tmp_path).warnings
    assert (warning.code, warning.page) == ("page_unread", 1)
    assert [page.strip() for page in (tmp_path / "text.txt").read_text().split("\f")] == ["", "two"]


def test_assembling_holds_one_page_at_a_time(tmp_path):
    def peak(count):
        source = written(tmp_path / f"{count}.pdf", typeset(*[[]] * count))
        pages = (
            msgpack.encode(AnalysedPage(replace(page_of(PROSE * 3), number=number + 1)))
            for number in range(count)
        )
        tracemalloc.start()
        steps.assemble(source, Options(("pdf", "text", "tables", "forms")), pages, tmp_path)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)  # loads the writers
    assert peak(60) < 2 * peak(6)


def test_an_open_document_is_not_handed_to_a_caller_without_its_password(tmp_path):
    source = tmp_path / "upload"
    pikepdf.open(io.BytesIO(typeset(LETTER))).save(source, encryption=pikepdf.Encryption("o", "u"))
    steps.read_page(source, Options(password="u"), 1)
    with pytest.raises(steps.DocumentError, match="password"):
        steps.read_page(source, Options(), 1)


def test_outputs_are_read_leniently_and_a_password_is_never_shown():
    assert parse_outputs(" Text, pdf,,text ") == ("pdf", "text")
    assert Options().updated({"outputs": ""}).outputs == DEFAULT_OUTPUTS
    assert "s3cret" not in f"{Options(password='s3cret')}"

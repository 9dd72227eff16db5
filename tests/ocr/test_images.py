import io

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageOps

from ocr.document import open_document
from ocr.images.frames import TRANSPOSITIONS
from tests.ocr.specimens import WORDS, assert_letter_in_place, difference, picture, read, saved
from tests.printing import render

PAGE = picture()
BILEVEL = PAGE.convert("1", dither=Image.Dither.NONE)
DPI = {"dpi": (200, 200)}


def oriented(orientation, file_format, image=PAGE, **options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    undo = TRANSPOSITIONS.get({6: 8, 8: 6}.get(orientation, orientation))
    stored = image if undo is None else image.transpose(undo)
    return saved(stored, file_format, exif=exif, **DPI, **options)


def transparent():
    image = Image.new("RGBA", PAGE.size, "black")
    image.putalpha(ImageOps.invert(PAGE))
    return image


FILES = {
    "transparent": lambda: saved(transparent(), "PNG", **DPI),
    "cmyk": lambda: saved(PAGE.convert("CMYK"), "JPEG", **DPI),
    "16-bit": lambda: saved(Image.fromarray(np.asarray(PAGE).astype("u2") * 257), "PNG", **DPI),
    "fax": lambda: saved(BILEVEL, "TIFF", compression="group4", strip_size=2**30, **DPI),
    "fax in strips": lambda: saved(BILEVEL, "TIFF", compression="group3", strip_size=999, **DPI),
    "tall pixels": lambda: saved(PAGE.resize((1000, 250)), "TIFF", dpi=(200, 100)),
    "bmp": lambda: saved(PAGE, "BMP", **DPI),
    "gif": lambda: saved(PAGE, "GIF"),
    "webp": lambda: saved(PAGE, "WEBP"),
    "avif": lambda: saved(PAGE, "AVIF", speed=10),
    "turned tiff": lambda: oriented(6, "TIFF"),
    "turned fax": lambda: oriented(8, "TIFF", BILEVEL, compression="group4"),
    "turned png": lambda: oriented(8, "PNG"),
    **{f"exif {n}": lambda n=n: oriented(n, "JPEG") for n in range(9)},
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_image_looks_like_its_plain_twin(tmp_path, name):
    (tmp_path / "file").write_bytes(FILES[name]())
    with open_document(tmp_path / "file") as document, document.as_pdf() as pdf:
        pdf.save(tmp_path / "bound.pdf")
        page = document.read_page(1, trust_text=True)
        assert list(map(float, pdf.pages[0].MediaBox)) == [0, 0, page.width, page.height]
        assert page.width == pytest.approx(2 * page.height, 0.01)
        assert difference(document.render_page(1, 1000), PAGE) < 1.5
    assert difference(render(tmp_path / "bound.pdf", 200)[0], PAGE) < 1.5


@pytest.mark.parametrize("name", ["transparent", "cmyk", "16-bit", "tall pixels", "exif 6"])
def test_words_are_found_in_place(tmp_path, name):
    assert_letter_in_place(read(tmp_path, FILES[name]())[0])


@pytest.mark.parametrize("name", ["exif 6", "cmyk", "fax"])
def test_jpeg_and_fax_streams_are_embedded_untouched(tmp_path, name):
    data = FILES[name]()
    (tmp_path / "file").write_bytes(data)
    with open_document(tmp_path / "file") as document, document.as_pdf() as pdf:
        stream = pdf.pages[0].Resources.XObject.Scan
        assert isinstance(stream, pikepdf.Stream) and stream.read_raw_bytes() in data
        assert len(stream.read_raw_bytes()) > 0.8 * len(data)


def test_each_frame_of_a_tiff_is_a_page(tmp_path):
    first, *others = (picture([f"Please check the {word} today"]) for word in WORDS)
    pages = read(tmp_path, saved(first, "TIFF", save_all=True, append_images=others, **DPI))
    assert [page.words[3].text for page in pages] == list(WORDS)


@pytest.mark.parametrize("options", [{}, {"dpi": (1, 1)}, {"dpi": (72, 72)}, {"dpi": (9999, 9999)}])
def test_a_photo_with_no_believable_resolution_gets_the_size_of_a4(tmp_path, options):
    photo = saved(Image.new("L", (2100, 2970), 200), "JPEG", **options)
    (page,) = read(tmp_path, photo, trust_text=True)
    assert (round(page.width), round(page.height)) == (595, 842)


def test_a_heic_photo_is_read(request):
    with open_document(request.path.parent / "letter.heic") as document:
        assert set(WORDS) <= set(document.read_page(1).text.split())
        with document.as_pdf() as pdf:
            pdf.save(buffer := io.BytesIO())
    assert difference(render(buffer.getvalue(), 100)[0], PAGE) < 3


def test_each_photo_of_a_heic_series_is_a_page(request):
    with open_document(request.path.parent / "series.heic") as document:
        pages = [document.read_page(n + 1) for n in range(document.page_count)]
        assert [page.words[3].text for page in pages] == list(WORDS)
        assert not document.warnings
        with document.as_pdf() as pdf:
            assert len({page.Resources.XObject.Scan.read_raw_bytes() for page in pdf.pages}) == 3

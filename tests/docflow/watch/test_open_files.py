import io

import pytest
from PIL import Image

from docflow.watch.open_files import looks_unfinished
from tests.post import archive
from tests.printing import LETTER, typeset


def saved(kind, **options):
    image, file = Image.effect_noise((90, 90), 50), io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def with_thumbnail():
    return saved("JPEG", exif=b"Exif\0\0" + saved("JPEG"))


FILES = {
    "pdf": lambda: typeset(LETTER, LETTER),
    "jpeg": with_thumbnail,
    "zip": lambda: archive({"a.pdf": typeset(LETTER)}),
    "png": lambda: saved("PNG"),
    "tiff": lambda: saved("TIFF", save_all=True, append_images=[Image.new("L", (90, 90))]),
    "packed tiff": lambda: saved("TIFF", compression="tiff_lzw"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_is_unfinished_wherever_it_is_cut(kind):
    data = FILES[kind]()
    cuts = [1, 3, *range(0, len(data) - 22, len(data) // 40)]
    assert [cut for cut in cuts if not looks_unfinished(io.BytesIO(data[:cut]))] == []
    assert not looks_unfinished(io.BytesIO(data))


def test_a_pdf_that_is_being_given_another_page_is_unfinished():
    assert looks_unfinished(io.BytesIO(typeset(LETTER) + b"12 0 obj\n<<"))


def test_what_follows_a_complete_file_does_not_hold_it_up():
    assert not looks_unfinished(io.BytesIO(typeset(LETTER) + bytes(500)))
    assert not looks_unfinished(io.BytesIO(saved("JPEG") + b"a phone's video" * 1000))


def test_a_file_of_another_kind_is_not_waited_for():
    assert not looks_unfinished(io.BytesIO(b"Dear Sir"))

"""What is refused, with which code, and what opens in spite of its faults."""

import re
import struct
import zlib

import pikepdf
import psutil
import pytest
from pikepdf import Dictionary, Name
from PIL import Image

from ocr import DocumentError, limits
from ocr.document import open_document
from tests.ocr.specimens import digital, edited, picture, read, saved, scanned
from tests.printing import LETTER


def half(data):
    return data[: len(data) // 2]


def locked(user):
    encryption = pikepdf.Encryption(
        user=user, owner="owner", allow=pikepdf.Permissions(extract=False)
    )
    return edited(digital(), lambda *_: None, encryption=encryption)


def static_xfa(pdf, page):
    pdf.Root.AcroForm = Dictionary(Fields=[], XFA=pdf.make_stream(b"<xdp/>"))


def xfa(pdf, page):
    pdf.Root.NeedsRendering = True


def huge_png():
    png = saved(Image.new("RGB", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def huge_image(pdf, page):
    for image in page.Resources.XObject.values():
        image.Width = image.Height = 100_000


def endless_spaces(pdf, page):
    packed = zlib.compress(zlib.compress(b" " * (limits.MAX_CONTENT_BYTES + 1), 1))
    page.Contents.write(packed, filter=[Name.FlateDecode, Name.FlateDecode])


def forms_within_forms(pdf, page):
    resources = Dictionary()
    for _ in range(12):
        form = pdf.make_stream(b"/X Do " * 10, Subtype=Name.Form, Resources=resources)
        resources = Dictionary(XObject=Dictionary(X=form))
    page.Resources, page.Contents = resources, pdf.make_stream(b"/X Do")


def scrambled(pdf, page):
    page.Contents.write(b"not deflated at all", filter=Name.FlateDecode)


def lose_image(pdf, page):
    page.Resources.XObject = Dictionary()


def tiff_of_three():
    return saved(picture(), "TIFF", save_all=True, append_images=[picture()] * 2)


AS_IS = {"compress_streams": False}
REFUSALS = [
    ("empty_file", lambda: b""),
    ("unsupported_type", lambda: b"just some words"),
    ("unsupported_type", lambda: b"<!DOCTYPE html><p>Log in to see %PDF-1.4"),
    ("truncated_file", lambda: half(scanned())),
    ("truncated_file", lambda: half(edited(scanned(), lambda *_: None, linearize=True))),
    ("truncated_file", lambda: half(saved(picture(), "JPEG"))),
    ("truncated_file", lambda: half(saved(picture(), "PNG"))),
    ("truncated_file", lambda: half(tiff_of_three())),
    ("damaged_file", lambda: b"%PDF-1.4\n%%EOF"),
    ("damaged_file", lambda: edited(digital(), scrambled, **AS_IS)),
    ("damaged_file", lambda: edited(scanned(), lose_image)),
    ("password_required", lambda: locked("secret")),
    ("xfa_form", lambda: edited(digital(), xfa)),
    ("xfa_form", lambda: edited(digital(["Please wait, or get Adobe Reader."]), static_xfa)),
    ("too_many_pixels", huge_png),
    ("too_many_pixels", lambda: edited(scanned(), huge_image)),
    ("page_too_complex", lambda: edited(digital(), endless_spaces, **AS_IS)),
    ("page_too_complex", lambda: edited(digital(), forms_within_forms)),
]


@pytest.mark.parametrize(("code", "make"), REFUSALS)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, code, make):
    with pytest.raises(DocumentError) as refusal:
        read(tmp_path, make())
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("limit", "code"), [("MAX_BYTES", "file_too_large"), ("MAX_PAGES", "too_many_pages")]
)
def test_files_past_a_limit_are_refused(tmp_path, monkeypatch, limit, code):
    monkeypatch.setattr(limits, limit, 2)
    for data in (digital(LETTER, LETTER, LETTER), tiff_of_three()):
        with pytest.raises(DocumentError) as refusal:
            read(tmp_path, data)
        assert refusal.value.code == code


def test_a_static_xfa_form_is_read(tmp_path):
    assert read(tmp_path, edited(digital(), static_xfa))[0].text == "\n".join(LETTER)


def test_a_wrong_password_is_named_but_not_repeated(tmp_path):
    with pytest.raises(DocumentError) as refusal:
        read(tmp_path, locked("secret"), "guess")
    assert refusal.value.code == "wrong_password" and "guess" not in refusal.value.message


@pytest.mark.parametrize(("user", "given"), [("sécret", "sécret"), ("", ""), ("", "unneeded")])
def test_an_encrypted_file_opens_as_in_a_viewer(tmp_path, user, given):
    assert read(tmp_path, locked(user), given)[0].text == "\n".join(LETTER)


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data + b"\0" * 5000,
        lambda data: data.replace(b"startxref\n", b"startxref\n9"),
        lambda data: data.replace(b"/Count 1", b"/Count 3"),
        lambda data: data[: data.rindex(b"startxref")],
        lambda data: data.replace(b"/Kids [ ", b"/Kids [ 99 0 R "),
        lambda data: re.sub(rb"\b(\d) 0 (obj|R)", rb"900\1 0 \2", data),
        lambda data: edited(data, lambda _, page: setattr(page, "CropBox", [900, 900, 999, 999])),
    ],
)
def test_harmless_damage_changes_nothing(tmp_path, harm):
    assert read(tmp_path, harm(digital())) == read(tmp_path, digital())


def test_one_damaged_page_does_not_refuse_the_others(tmp_path):
    lost, whole = read(tmp_path, edited(digital(LETTER, LETTER), scrambled, **AS_IS))
    assert [notice.code for notice in lost.warnings] == ["damaged_page"]
    assert whole.text == "\n".join(LETTER)


def test_a_portfolio_says_that_its_files_were_not_read(tmp_path):
    def pack(pdf, page):
        pdf.attachments["letter.pdf"], pdf.Root.Collection = digital(), Dictionary()

    (tmp_path / "a.pdf").write_bytes(edited(digital(), pack))
    with open_document(tmp_path / "a.pdf") as document:
        assert [notice.code for notice in document.warnings] == ["portfolio_not_read"]


@pytest.mark.parametrize(("value", "codes"), [(b"\x30\x82", ["signature_not_kept"]), (None, [])])
def test_only_a_signed_file_is_said_to_lose_its_signature(tmp_path, value, codes):
    def sign(pdf, page):
        field = Dictionary(FT=Name.Sig, T="signature", V=Dictionary(Contents=value or b""))
        pdf.Root.AcroForm = Dictionary(Fields=[pdf.make_indirect(field)])

    (tmp_path / "a.pdf").write_bytes(edited(digital(), sign))
    with open_document(tmp_path / "a.pdf") as document:
        assert [notice.code for notice in document.warnings] == codes


def test_memory_and_open_files_stay_flat_over_a_long_document(tmp_path):
    def lengthen(pdf, first):
        for _ in range(300):
            page = pdf.add_blank_page()
            page.Resources = first.Resources
            page.Contents = pdf.make_stream(first.Contents.read_bytes() + b" " * 500_000)

    (tmp_path / "long.pdf").write_bytes(edited(digital(), lengthen, **AS_IS))
    process = psutil.Process()
    files, sizes = process.num_fds(), []
    with open_document(tmp_path / "long.pdf") as document:
        for number in range(1, 301):
            assert document.read_page(number).words
            sizes.append(process.memory_info().rss)
    assert max(sizes) - sizes[20] < 50 * 1024**2
    assert process.num_fds() <= files
    (tmp_path / "long.pdf").unlink()

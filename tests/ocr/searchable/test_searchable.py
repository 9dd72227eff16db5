import io
import zlib

import pikepdf
import pytest
from pikepdf import Dictionary, Name, Permissions
from PIL import Image

from ocr import Page
from ocr.document import open_document
from ocr.searchable import write_searchable
from tests.layers import (
    PROSE,
    image_streams,
    line_of,
    looks_the_same,
    page_of,
    pdfium_text,
    signed,
)
from tests.printing import LETTER, bind, render, scan, typeset


def write(folder, data, pages, password=""):
    source, target = folder / "original", folder / "searchable.pdf"
    source.write_bytes(data)
    with open_document(source, password) as document:
        warnings = write_searchable(document, pages, target)
    assert source.read_bytes() == data
    return target, [warning.code for warning in warnings]


def saved(pdf, **options):
    buffer = io.BytesIO()
    pdf.save(buffer, **options)
    return buffer.getvalue()


def refiltered(data, encode, filters):
    pdf = pikepdf.open(io.BytesIO(data))
    (image,) = pdf.pages[0].Resources.XObject.values()
    image.write(encode(image.read_raw_bytes()), filter=filters)
    return saved(pdf, compress_streams=False)


@pytest.fixture(scope="module")
def scans():
    jpeg = bind(render(typeset(LETTER), 60), 60)
    twice = [Name.FlateDecode, Name.DCTDecode]
    return {
        "CCITT": scan(LETTER, dpi=100),
        "JPEG": jpeg,
        "deflated JPEG": refiltered(jpeg, lambda data: zlib.compress(data, 1), twice),
        "raw": refiltered(jpeg, lambda data: Image.open(io.BytesIO(data)).tobytes(), []),
    }


@pytest.mark.parametrize("kind", ["CCITT", "JPEG", "deflated JPEG", "raw"])
def test_image_streams_are_untouched_and_the_layer_is_small(tmp_path, scans, kind):
    path, _ = write(tmp_path, scans[kind], [page_of(PROSE * 9)])
    assert image_streams(path) == image_streams(tmp_path / "original")
    assert looks_the_same(scans[kind], path)
    assert path.stat().st_size < len(scans[kind]) + 6000


def test_a_pdf_that_needs_no_layer_is_copied_byte_for_byte(tmp_path):
    original = signed(typeset(LETTER))
    path, warnings = write(
        tmp_path, original, [Page(1, 595, 842, [line_of("Thank", scanned=False)])]
    )
    assert (path.read_bytes(), warnings) == (original, [])


def test_a_picture_with_no_words_still_becomes_a_pdf(tmp_path):
    buffer = io.BytesIO()
    Image.new("RGB", (60, 80), "teal").save(buffer, "PNG")
    path, _ = write(tmp_path, buffer.getvalue(), [Page(1, 595, 842)])
    assert len(render(path, 10)) == 1


def test_the_same_input_gives_the_same_bytes(tmp_path, scans):
    first = write(tmp_path, scans["CCITT"], [page_of(PROSE)])[0].read_bytes()
    assert write(tmp_path, scans["CCITT"], [page_of(PROSE)])[0].read_bytes() == first


def test_links_outlines_forms_attachments_tags_and_metadata_survive(tmp_path):
    def draw(canvas):
        canvas.linkURL("https://example.org/", (60, 60, 200, 80))
        canvas.bookmarkPage("top")
        canvas.addOutlineEntry("Start", "top")
        canvas.acroForm.textfield(name="town", value="Ghent", x=60, y=200)

    pdf = pikepdf.open(io.BytesIO(typeset(draw)))
    pdf.attachments["data.xml"] = b"<invoice/>"
    figure = Dictionary(S=Name.Figure, Alt="A scan", Pg=pdf.pages[0].obj, K=0)
    pdf.Root.StructTreeRoot = pdf.make_indirect(Dictionary(K=figure))
    with pdf.open_metadata() as metadata:
        metadata["dc:title"] = "Minutes"
    original = saved(pdf)

    path, _ = write(tmp_path, original, [page_of(PROSE)])
    with pikepdf.open(path) as copy, pikepdf.open(io.BytesIO(original)) as before:
        sheet = copy.pages[0]
        assert sheet.Annots[0].A.URI == "https://example.org/"
        assert copy.Root.Outlines.First.Dest[0].objgen == sheet.objgen
        assert copy.Root.AcroForm.Fields[0].V == "Ghent"
        assert copy.attachments["data.xml"].get_file().read_bytes() == b"<invoice/>"
        assert copy.Root.StructTreeRoot.K.Pg.objgen == sheet.objgen
        assert copy.Root.Metadata.read_bytes() == before.Root.Metadata.read_bytes()
        assert copy.docinfo.Title == "Minutes"


@pytest.mark.parametrize(("revision", "user"), [(4, ""), (6, ""), (6, "sésame")])
def test_encryption_restrictions_and_both_passwords_are_kept(tmp_path, scans, revision, user):
    allow = Permissions(print_highres=False, modify_other=False)
    lock = pikepdf.Encryption(owner="owner", user=user, R=revision, allow=allow)
    original = saved(
        pikepdf.open(io.BytesIO(scans["deflated JPEG"])), encryption=lock, compress_streams=False
    )
    path, _ = write(tmp_path, original, [page_of(PROSE)], user)
    assert pdfium_text(path, user).splitlines() == PROSE
    with pikepdf.open(path, password=user) as copy:
        assert (copy.allow, copy.encryption.R) == (allow, revision)
    with pikepdf.open(path, password="owner") as copy:
        assert copy.owner_password_matched


def test_the_copy_of_a_signed_scan_claims_no_signature_and_says_so(tmp_path, scans):
    path, warnings = write(tmp_path, signed(scans["CCITT"]), [page_of(PROSE)])
    assert warnings == ["signature_removed"]
    assert b"ByteRange" not in path.read_bytes()
    with pikepdf.open(path) as copy:
        assert Name.Perms not in copy.Root
        assert Name.SigFlags not in copy.Root.AcroForm
        assert Name.AP in copy.pages[0].Annots[0]


def test_a_signature_is_not_given_up_for_the_lettering_of_a_logo(tmp_path, scans):
    page = page_of(PROSE)
    for word in page.words[1:]:
        word.scanned = False
    path, warnings = write(tmp_path, signed(scans["CCITT"]), [page])
    assert (warnings, b"ByteRange" in path.read_bytes()) == ([], True)

import io
import shutil
import subprocess
import sys
from pathlib import Path

import pikepdf
import pytest
from PIL import Image
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from ocr import Page
from ocr.searchable.pdfa import PLUGIN, make_pdfa
from tests import needs
from tests.layers import PROSE, image_streams, page_of, pdfium_text, searchable, vera
from tests.ocr.specimens import edited, read
from tests.printing import LETTER, bind, render, scan, typeset

STANDARD_FONTS = ("Helvetica", "Helvetica-BoldOblique", "Times-Roman", "Courier")
OFFER = "«Größe» • 25 € each, ask@oak.example"

FACTUR_X = "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#"
NS = "http://www.aiim.org/pdfa/ns"
INVOICE_XMP = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:fx="{FACTUR_X}" fx:DocumentFileName="factur-x.xml"
 xmlns:pdfaExtension="{NS}/extension/" xmlns:pdfaSchema="{NS}/schema#"
 xmlns:pdfaProperty="{NS}/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>Invoice</pdfaSchema:schema><pdfaSchema:prefix>fx</pdfaSchema:prefix>
<pdfaSchema:namespaceURI>{FACTUR_X}</pdfaSchema:namespaceURI>
<pdfaSchema:property><rdf:Seq><rdf:li pdfaProperty:name="DocumentFileName"
 pdfaProperty:valueType="Text" pdfaProperty:category="external" pdfaProperty:description="Name"/>
</rdf:Seq></pdfaSchema:property></rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def claim(path, password=""):
    with pikepdf.open(path, password=password) as pdf:
        return pdf.open_metadata().pdfa_status


def digital_letter():
    buffer = io.BytesIO()
    canvas = Canvas(buffer, initialFontName=vera())
    canvas.drawString(60, 700, LETTER[0])
    for row, font in enumerate(STANDARD_FONTS):
        canvas.setFont(font, 12)
        canvas.drawString(60, 680 - 20 * row, OFFER)
    canvas.linkURL("https://example.org/", (60, 690, 200, 715))
    canvas.save()
    return edited(buffer.getvalue(), add_leftovers)


def add_leftovers(pdf, page):
    pdf.Root.AcroForm = {"/Fields": []}
    pdf.Root.ViewerPreferences = {"/Type": pikepdf.Name.ViewerPreferences}


def make_e_invoice(pdf, page):
    pdf.attachments["factur-x.xml"] = pikepdf.AttachedFileSpec(
        pdf, b"<invoice/>", mime_type="text/xml", relationship=pikepdf.Name.Alternative
    )
    pdf.Root.PageMode = pikepdf.Name.UseAttachments
    pdf.Root.Metadata = pdf.make_stream(INVOICE_XMP.encode())


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    """Several kinds of file, converted with no program on PATH: name -> path, warning codes."""
    folder = tmp_path_factory.mktemp("pdfa")
    colour = render(typeset(LETTER), 50)[0].convert("RGB")
    attached = pikepdf.open(io.BytesIO(scan(LETTER, dpi=50)))
    attached.attachments["data.xml"] = b"<invoice/>"
    attached.Root.OpenAction = [attached.pages[0].obj, pikepdf.Name.Fit]
    inputs = {
        "bilevel": (scan(LETTER, dpi=50), page_of([*PROSE, "Größe 語 𠮷"])),
        "skewed colour": (
            bind([colour, Image.new("L", (50, 50), 255)], 50),
            page_of(PROSE, skew=4),
        ),
        "attachment": (attached, page_of(PROSE)),
        "e-invoice": (edited(scan(LETTER, dpi=50), make_e_invoice), page_of(PROSE)),
        "digital": (digital_letter(), Page(1, 595, 842)),
    }
    results = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")
        for name, (pdf, page) in inputs.items():
            path = searchable(pdf, [page], folder).rename(folder / f"{name}.pdf")
            shutil.copy(path, path.with_suffix(".plain"))
            results[name] = path, [warning.code for warning in make_pdfa(path)]
    return results


def test_scans_become_pdfa_with_their_text_and_images_as_they_were(converted):
    assert {name: (claim(path), codes) for name, (path, codes) in converted.items()} == {
        "bilevel": ("2B", []),
        "skewed colour": ("2B", []),
        "attachment": ("3B", []),
        "e-invoice": ("3B", []),
        "digital": ("2B", []),
    }
    for path, _ in converted.values():
        assert pdfium_text(path) == pdfium_text(path.with_suffix(".plain"))
        assert image_streams(path) == image_streams(path.with_suffix(".plain"))


def test_verapdf_passes_them_and_a_pdfa_file_that_gains_a_layer(converted, tmp_path):
    paths = [path for path, _ in converted.values()]
    paths.append(searchable(paths[0].read_bytes(), [page_of(LETTER, replaces_text=True)], tmp_path))
    command = [needs.program("verapdf"), "--format", "text", "--verbose", *paths]
    report = subprocess.run(command, capture_output=True, text=True).stdout
    assert [line.split()[0] for line in report.splitlines()] == ["PASS"] * len(paths), report


def test_embedded_standard_fonts_keep_the_standard_widths(converted, tmp_path):
    [page] = read(tmp_path, converted["digital"][0].read_bytes())
    assert [line.box.width for line in page.lines[1:]] == pytest.approx(
        [stringWidth(OFFER, font, 12) for font in STANDARD_FONTS], abs=0.5
    )


def test_an_e_invoice_keeps_its_attachment_and_the_metadata_that_names_it(converted):
    with pikepdf.open(converted["e-invoice"][0]) as pdf:
        assert pdf.open_metadata()[f"{{{FACTUR_X}}}DocumentFileName"] == "factur-x.xml"
        assert [each.AFRelationship for each in pdf.Root.AF] == [pikepdf.Name.Alternative]


@pytest.mark.parametrize("name", ["bilevel", "e-invoice"])
def test_a_file_that_conforms_already_is_left_alone(converted, tmp_path, name):
    path = Path(shutil.copy(converted[name][0], tmp_path))
    assert make_pdfa(path) == []
    assert path.read_bytes() == converted[name][0].read_bytes()


def test_a_file_that_cannot_conform_says_why_and_drops_a_false_claim(tmp_path):
    path, stderr = tmp_path / "letter.pdf", sys.stderr
    with pikepdf.open(io.BytesIO(typeset(LETTER))) as pdf:
        pdf.pages[0].Resources.Font.F1.BaseFont = pikepdf.Name.Univers
        with pdf.open_metadata() as metadata:
            metadata.update({"pdfaid:part": "2", "pdfaid:conformance": "B", "dc:title": "Order"})
        pdf.save(path)
    (warning,) = make_pdfa(path)
    assert warning.code == "not_pdfa"
    assert "not embedded" in warning.message
    assert claim(path) == ""
    assert pdfium_text(path).splitlines() == LETTER
    assert sys.stderr is stderr


def test_restrictions_are_not_given_up_for_pdfa(tmp_path):
    path = tmp_path / "locked.pdf"
    lock = pikepdf.Encryption(owner="owner", user="user")
    pikepdf.open(io.BytesIO(scan(LETTER, dpi=50))).save(path, encryption=lock)
    before = path.read_bytes()
    (warning,) = make_pdfa(path, "user")
    assert (warning.code, "encryption" in warning.message) == ("not_pdfa", True)
    assert path.read_bytes() == before


def test_ocrmypdf_reads_a_scan_with_our_engine_and_no_other_program(tmp_path):
    source, target = tmp_path / "scan.pdf", tmp_path / "out.pdf"
    source.write_bytes(scan(LETTER, size=(400, 160)))
    options = ["--plugin", PLUGIN, "--output-type", "pdf", "--optimize", "0"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")
        subprocess.run([sys.executable, "-m", "ocrmypdf", *options, source, target], check=True)
    assert "seven garden chairs" in pdfium_text(target)

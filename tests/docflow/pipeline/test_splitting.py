"""The output `documents`, through the three steps."""

import io
import json
from pathlib import Path

import jsonschema
import pikepdf
import pytest
from PIL import Image
from reportlab.graphics.barcode.code128 import Code128

from docflow.pipeline import steps
from docflow.pipeline.options import Options
from docflow.pipeline.publishing import OutputFolder
from tests.batches import barcode, bars, faint_line, printed, scanned
from tests.commands import written
from tests.docflow.invoices.documents import printed as invoice
from tests.layers import pdfium_text
from tests.post import mail
from tests.printing import LETTER, bind, typeset

SCHEMA = Path(__file__).parents[3] / "docs/schemas/documents.schema.json"


def split(data, folder, outputs=("documents",), **options):
    source, options = written(folder / "upload", data), Options(outputs, **options)
    opened = steps.open_file(source, options, folder, steps.Conversion())
    source = opened.replacement or source
    pages = (steps.read_page(source, options, number + 1) for number in range(opened.pages))
    assembled = steps.assemble(source, options, pages, folder)
    return json.loads((folder / "documents.json").read_bytes()), assembled


def labelled(canvas):
    canvas.drawString(60, 700, LETTER[0])
    barcode(canvas, "ASN00123", x=50, y=762, size=(160, 40))


def changed(data, change, **saving):
    buffer = io.BytesIO()
    with pikepdf.open(io.BytesIO(data)) as pdf:
        change(pdf)
        pdf.save(buffer, **saving)
    return buffer.getvalue()


def test_a_scanned_batch_gives_searchable_documents_and_keeps_every_page(tmp_path):
    sides = map(printed, [labelled, [], faint_line(), bars, LETTER[1:2]])
    images = [scanned(side, seed=n, noise=0) for n, side in enumerate(sides)]
    images[0] = images[0].transpose(Image.Transpose.ROTATE_90)

    found, _ = split(bind(images, 200), tmp_path, ("pdf", "documents"))

    assert found == {
        "documents": [
            {"number": 1, "pages": [1, 3], "name": "ASN00123", "file": "document-1.pdf"},
            {"number": 2, "pages": [5], "name": None, "file": "document-2.pdf"},
        ],
        "blank_pages": [2],
        "separator_pages": [4],
        "barcodes": [
            {
                "page": 1,
                "format": "Code39",
                "text": "ASN00123",
                "box": pytest.approx([50, 40, 210, 80], abs=10),
            }
        ],
    }
    jsonschema.validate(found, json.loads(SCHEMA.read_bytes()))
    assert "garden chairs" in pdfium_text(tmp_path / "document-1.pdf")
    assert "our warehouse" in pdfium_text(tmp_path / "document-2.pdf")
    for name, count in ("searchable", 5), ("document-1", 2), ("document-2", 1):
        with pikepdf.open(tmp_path / f"{name}.pdf") as pdf:
            assert len(pdf.pages) == count


def test_a_digital_file_is_split_at_drawn_barcodes_into_pdfa(tmp_path):
    def page(text):
        def draw(canvas):
            canvas.drawString(60, 700, f"Letter {text}")
            Code128(text, barWidth=0.7, barHeight=16).drawOn(canvas, 300, 750)

        return draw

    data = typeset(page("ASN1"), page("X9"), [], page("ASN2"))
    found, assembled = split(data, tmp_path, ("pdfa",), split="barcode:ASN")

    assert [(each["name"], each["pages"]) for each in found["documents"]] == [
        ("ASN1", [1, 2]),
        ("ASN2", [4]),
    ]
    assert assembled.warnings == []
    with pikepdf.open(tmp_path / "document-2.pdf") as pdf:
        assert pdf.open_metadata().pdfa_status.lower() == "2b"


def test_documents_keep_the_password_and_the_restrictions(tmp_path):
    lock = pikepdf.Encryption(user="open", owner="own", allow=pikepdf.Permissions(extract=False))
    data = changed(typeset(LETTER, LETTER), lambda pdf: None, encryption=lock)

    split(data, tmp_path, split="pages:1", password="open")

    assert not (tmp_path / "searchable.pdf").exists()
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(tmp_path / "document-2.pdf")
    with pikepdf.open(tmp_path / "document-2.pdf", password="open") as pdf:
        assert (len(pdf.pages), pdf.allow.extract) == (1, False)


def test_a_document_holds_nothing_of_the_others(tmp_path):
    def page(text):
        def draw(canvas):
            canvas.beginForm(text)
            canvas.drawString(60, 700, f"Salary of {text}")
            canvas.endForm()
            canvas.doForm(text)
            canvas.acroForm.textfield(name=text, value=f"Account of {text}", x=60, y=600)
            canvas.bookmarkPage(text)
            canvas.addOutlineEntry(text, text)
            canvas.linkRect("", "Miller", (0, 0, 9, 9))

        return draw

    def entangle(pdf):
        first, second = pdf.pages
        for name, form in second.Resources.XObject.items():
            first.Resources.XObject[name] = form
        family = pdf.make_indirect(pikepdf.Dictionary(T="staff", Kids=pdf.Root.AcroForm.Fields))
        for field in family.Kids:
            field.Parent = family
        pdf.Root.AcroForm.Fields = [family]
        pdf.attachments["pay.txt"] = b"Miller"

    split(changed(typeset(page("Baker"), page("Miller")), entangle), tmp_path, split="pages:1")

    plain = changed(
        (tmp_path / "document-1.pdf").read_bytes(),
        lambda pdf: None,
        compress_streams=False,
        stream_decode_level=pikepdf.StreamDecodeLevel.all,
    )
    assert b"Salary of Baker" in plain
    assert b"Account of Baker" in plain
    assert b"Miller" not in plain
    with pikepdf.open(tmp_path / "document-2.pdf") as pdf:
        assert [item.title for item in pdf.open_outline().root] == ["Miller"]


def test_an_embedded_file_stays_with_the_only_document(tmp_path):
    data = changed(typeset(LETTER, []), lambda pdf: pdf.attachments.update({"a.txt": b"kept"}))
    split(data, tmp_path)
    with pikepdf.open(tmp_path / "document-1.pdf") as pdf:
        assert (len(pdf.pages), pdf.attachments["a.txt"].get_file().read_bytes()) == (1, b"kept")


def test_a_file_of_blank_pages_says_that_it_has_no_document(tmp_path):
    found, assembled = split(typeset([], []), tmp_path)
    assert (found["documents"], found["blank_pages"]) == ([], [1, 2])
    assert [warning.code for warning in assembled.warnings] == ["no_documents"]


def test_another_split_leaves_no_document_of_the_last(tmp_path):
    source = written(tmp_path / "batch.pdf", b"%PDF-")
    for count in 3, 1:
        names = ["documents.json", *(f"document-{n + 1}.pdf" for n in range(count))]
        for name in names:
            (tmp_path / name).touch()
        target = OutputFolder(tmp_path / "out", [source]).publish(source, tmp_path, names)
    assert sorted(path.name for path in target.glob("doc*")) == ["document-1.pdf", "documents.json"]


def test_an_email_with_two_invoices_gives_two_records_and_three_documents(tmp_path):
    def attach(pdf):
        pdf.attachments["terms.txt"] = b"Thirty days"

    files = [
        ("a.pdf", changed(typeset(invoice("A-17")), attach)),
        ("b.pdf", typeset(invoice("B-4"))),
    ]
    found, assembled = split(
        mail(attachments=files).as_bytes(), tmp_path, ("invoices", "documents")
    )

    records = json.loads((tmp_path / "invoices.json").read_bytes())["invoices"]
    assert [(each["pages"], each["fields"]["number"]["value"]) for each in records] == [
        ([2], "A-17"),
        ([3], "B-4"),
    ]
    assert [each["name"] for each in found["documents"]] == [None, "a.pdf", "b.pdf"]
    assert [each.name for each in assembled.documents] == [None, "a.pdf", "b.pdf"]
    assert assembled.warnings == []
    for number, embedded in (1, []), (2, ["terms.txt"]), (3, []):
        with pikepdf.open(tmp_path / f"document-{number}.pdf") as pdf:
            assert [file.filename for file in pdf.attachments.values()] == embedded


def test_a_page_that_could_not_be_read_stays_in_its_attachment(tmp_path):
    message = mail(attachments=[("a.pdf", typeset(LETTER, LETTER))]).as_bytes()
    upload, options = written(tmp_path / "upload", message), Options(("text",))
    source = steps.open_file(upload, options, tmp_path, steps.Conversion()).replacement
    pages = [steps.read_page(source, options, number) for number in (1, 3)]
    pages.insert(1, steps.unread_page(2, "it took too long"))

    documents = steps.assemble(source, options, pages, tmp_path).documents

    assert [(each.name, each.pages) for each in documents] == [(None, [1]), ("a.pdf", [2, 3])]

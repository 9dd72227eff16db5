"""Office files, through the real LibreOffice."""

import io
import random
import select
import socket
import subprocess
import sys

import pikepdf
import psutil
import pytest
import xlsxwriter
from msoffcrypto.format.ooxml import OOXMLFile

from docflow.pipeline import calls, steps
from docflow.pipeline.engine import Engine
from docflow.pipeline.options import Options
from ocr import DocumentError
from tests import needs
from tests.post import mail, paragraph, table, word_file

ODF = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = " ".join(
    f'xmlns:{name}="{ODF}:{name}:1.0"' for name in ("office", "text", "table", "drawing", "script")
)
LETTER = rb"{\rtf1 Dear customer}"


@pytest.fixture
def libreoffice():
    needs.program("soffice")


def test_an_attached_word_file_keeps_its_headings_and_its_table(read, libreoffice):
    rows = [["Part", "Code"], ["Bolt", "DE89370400440532013000"], ["", "7"]]
    headings = paragraph("Offer", "Heading1"), paragraph("Parts", "Heading2")
    content = word_file(*headings, table(rows, column_twips=1200), paragraph("السلام عليكم"))
    done = read(mail(attachments=[("misnamed.pdf", content)]))
    assert (done.tables, done.warnings) == ([rows], [])
    assert done.pages[1].lines[-1].text == "السلام عليكم"
    assert "\n# Offer\n\n## Parts\n" in done.markdown


def test_an_automatic_date_stays_as_it_was_saved(read, libreoffice):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    code = r'<w:r><w:instrText> TIME \@ "dd.MM.yyyy" </w:instrText></w:r>'
    saved = "<w:r><w:t>03.02.2011</w:t></w:r>"
    simple = f"""<w:p><w:fldSimple w:instr=' DATE \\@ "dd.MM.yyyy"'>{saved}</w:fldSimple></w:p>"""
    done = read(word_file(f"<w:p>{begin}{code}{separate}{saved}{end}</w:p>", simple))
    assert (done.text, done.warnings) == ("03.02.2011\n03.02.2011", [])


def test_every_sheet_is_whole_however_it_would_print(read, libreoffice):
    wide = [
        [f"Column {n}" for n in range(40)],
        *([str(r * 40 + n) for n in range(40)] for r in range(60)),
    ]
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet("Übersicht & more")
        sheet.set_column(0, 1, 2)
        sheet.set_column(2, 2, options={"hidden": True})
        sheet.print_area(0, 0, 0, 0)
        sheet.write_row(0, 0, ["A text much longer than its cell", "Sum", "Secret", "End"])
        sheet.write_row(1, 0, ["مرحبا بالعالم", "", "Secret", "x"])
        sheet.write(1, 1, 1234567.891, book.add_format({"num_format": "#,##0.00"}))
        sheet.write(1, 3, 46085, book.add_format({"num_format": 14}))
        sheet.write(900_000, 3, "Stray")
        sheet.insert_textbox("F5", "In a box")
        sheet.write(1, 2, "=TODAY()")
        book.add_worksheet("Empty")
        book.add_worksheet("Hidden").hide()
        book.get_worksheet_by_name("Hidden").write(0, 0, "Secret")
        sheet = book.add_worksheet("Wide")
        for number, row in enumerate(wide):
            sheet.write_row(number, 0, row)
    done = read(content.getvalue())
    first = [
        ["A text much longer than its cell", "Sum", "End"],
        ["مرحبا بالعالم", "1,234,567.89", "2026-03-04"],
        ["", "", "Stray"],
    ]
    assert done.tables == [first, wide] and "In a box" in done.text
    headings = [line for line in done.markdown.split("\n") if line.startswith("#")]
    assert headings == ["# Übersicht & more", "# Wide"]
    hidden, updated = done.warnings
    assert "columns of the sheet Übersicht & more, the sheet Hidden" in hidden.message
    assert updated.code == "date_updated"


def test_a_locked_file_needs_its_password_and_gives_a_locked_pdf(read, libreoffice):
    content = word_file(paragraph(random.Random(1).randbytes(4000).hex(" ")), paragraph("Salary"))
    OOXMLFile(io.BytesIO(content)).encrypt("sésame", locked := io.BytesIO())
    with pytest.raises(DocumentError, match="needs a password"):
        read(locked.getvalue())
    done = read(locked.getvalue(), password="sésame", outputs=("pdf",))
    assert done.text.endswith("Salary")
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(done.folder / "searchable.pdf")


def test_a_document_runs_no_macro(read, libreoffice):
    content = f"""<?xml version="1.0"?><office:document {NAMESPACES} xmlns:of="{ODF}:of:1.2"
        xmlns:ooo="http://openoffice.org/2004/office" office:version="1.2"
        office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
      <office:scripts><office:script script:language="ooo:Basic"><ooo:libraries>
        <ooo:library-embedded ooo:name="Standard"><ooo:module ooo:name="M"><ooo:source-code>
          Function Greet
            Greet = "Macro ran"
          End Function
        </ooo:source-code></ooo:module></ooo:library-embedded>
      </ooo:libraries></office:script></office:scripts>
      <office:body><office:spreadsheet><table:table table:name="Empty"/>
      <table:table table:name="Sheet"><table:table-row>
        <table:table-cell table:formula="of:=GREET()"/>
      </table:table-row></table:table></office:spreadsheet></office:body></office:document>"""
    assert read(content.encode(), outputs=("text",)).text == "Sheet\n#VALUE!"


def test_a_document_reaches_no_file_or_server(read, libreoffice, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Confidential")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.png"
        sections = "".join(
            f'<text:section text:name="{n}"><text:section-source xlink:href="{link}" '
            'text:filter-name="Text"/><text:p/></text:section>'
            for n, link in enumerate([secret.as_uri(), address])
        )
        content = f"""<office:document {NAMESPACES} xmlns:xlink="http://www.w3.org/1999/xlink"
            office:mimetype="application/vnd.oasis.opendocument.text" office:version="1.2">
          <office:body><office:text><text:p>Own text<office:annotation>
            <text:p>A comment needs no window</text:p></office:annotation><drawing:frame>
            <drawing:image xlink:href="{address}"/></drawing:frame></text:p>{sections}
          </office:text></office:body></office:document>"""
        page = f'<html><link rel=stylesheet href="{address}"><img src="{address}"><p>Page'
        linked = f'<?xml version="1.0"?>{content}'.encode()
        done = read(mail(page, [("linked.fodt", linked)], subtype="html"), outputs=("text",))
        assert not select.select([server], [], [], 0)[0]
    assert done.pages[1].text == "Own text"


def test_the_sandbox_itself_denies_files_sockets_and_programs(tmp_path):
    (tmp_path / "secret").write_text("Confidential")
    (tmp_path / "work").mkdir()
    code = """if True:
        import os, socket, pathlib
        from ocr.convert.sandbox import confine
        confine([], pathlib.Path("work"))
        for act in (lambda: open("work/a", "w"), lambda: open("secret"), lambda: open("b", "w"),
                    lambda: os.symlink("../secret", "work/c"),
                    socket.socket, os.setsid, lambda: os.execv("/bin/true", ["true"])):
            try: act(); print("allowed")
            except PermissionError: print("denied")
    """
    environment = {"PYTHONPATH": ":".join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert printed.split() == [b"allowed", *[b"denied"] * 6]


def test_a_hanging_conversion_ends_with_its_engine(libreoffice, tmp_path):
    (source := tmp_path / "original").write_bytes(LETTER)
    engine, frozen = Engine(tmp_path / "engine"), []

    def freeze_libreoffice_and_stop():
        for child in psutil.Process(engine.child.pid).children():
            if any("libreoffice/program" in each.path for each in child.memory_maps()):
                child.suspend()
                frozen.append(child)
                raise TimeoutError

    call = calls.Open(source, Options(), tmp_path, steps.Conversion())
    with pytest.raises(TimeoutError):
        engine.call(call, steps.Opened, freeze_libreoffice_and_stop)
    assert not psutil.wait_procs(frozen, timeout=30)[1]


def test_an_attachment_that_takes_too_long_is_named(read, libreoffice, monkeypatch):
    monkeypatch.setattr(steps, "MEMBER_SHARE_OF_TIMEOUT", 0)
    (warning,) = read(mail(attachments=[("slow.rtf", LETTER)])).warnings
    assert "“slow.rtf” was not read (conversion_failed)" in warning.message


def test_without_libreoffice_the_error_names_the_packages(read, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(DocumentError, match=r"apt install .*libreoffice-writer-nogui") as refusal:
        read(LETTER)
    assert refusal.value.code == "converter_unavailable"
    assert read(mail(attachments=[("a.rtf", LETTER), ("b.txt", b"Text")])).names == [None, "b.txt"]

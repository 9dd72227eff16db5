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
from ocr.convert import appendix, ooxml
from ocr.convert.content import text_of
from tests import needs
from tests.post import archive, mail, paragraph, table, word_file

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


def test_touching_tables_stay_apart_unless_one_only_adds_rows(read, libreoffice):
    prices, more = [["Part", "Price"], ["Bolt", "3"]], [["Nut", "2"]]
    staff = [["Name", "Room", "Phone"], ["Ada", "12", "301"]]
    done = read(word_file(table(prices), table(more), table(staff), paragraph("End")))
    assert done.tables == [prices + more, staff]


def test_tracked_changes_are_accepted_and_what_is_left_out_is_named(read, libreoffice):
    deleted = '<w:del w:id="1" w:author="A"><w:r><w:delText>30</w:delText></w:r></w:del>'
    inserted = '<w:ins w:id="2" w:author="A"><w:r><w:t>14</w:t></w:r></w:ins>'
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Secret</w:t></w:r>"
    done = read(word_file(paragraph("Days"), f"<w:p>{deleted}{inserted}{hidden}</w:p>"))
    assert done.text == "Days\n14"
    (warning,) = done.warnings
    assert "deleted as a tracked change, text that is formatted as hidden" in warning.message


def open_document(kind, body, styles=""):
    names = {"svg": "svg-compatible", "fo": "xsl-fo-compatible", "style": "style"}
    more = " ".join(f'xmlns:{k}="{ODF}:{v}:1.0"' for k, v in names.items())
    return f"""<?xml version="1.0"?><office:document {NAMESPACES} {more} office:version="1.2"
        xmlns:presentation="{ODF}:presentation:1.0" xmlns:dc="http://purl.org/dc/elements/1.1/"
        xmlns:officeooo="http://openoffice.org/2009/office"
        office:mimetype="application/vnd.oasis.opendocument.{kind}">
      <office:automatic-styles>{styles}</office:automatic-styles>
      <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>""".encode()


def lines(*texts):
    return "".join(f"<text:p>{text}</text:p>" for text in texts)


def box(content, top="1cm", more=""):
    return f"""<drawing:frame svg:x="1cm" svg:y="{top}" svg:width="9cm" svg:height="1.2cm" {more}>
        <drawing:text-box>{content}</drawing:text-box></drawing:frame>"""


def test_comments_and_text_that_overflows_follow_the_pages_of_their_file(read, libreoffice):
    styles = """<style:style style:name="row" style:family="table-row">
          <style:table-row-properties style:row-height="0.6cm"/></style:style>
        <style:style style:name="hidden" style:family="text">
          <style:text-properties text:display="none"/></style:style>
        <style:style style:name="frame" style:family="graphic" style:parent-style-name="Frame"/>"""
    secret = '<text:span text:style-name="hidden">Secret</text:span>'
    frame = 'drawing:style-name="frame"'
    terms = lines("Terms of payment", "Net", "Within a month", "By transfer", f"No cheques{secret}")
    comment = f"<dc:creator>Ada</dc:creator>{lines('Too &lt;low&gt;')}"
    boxes = box(terms, "5cm", frame) + box(lines("This fits"), "9cm", frame)
    body = f"""<text:p>Offer<office:annotation>{comment}</office:annotation>{boxes}</text:p>
        <table:table><table:table-column/><table:table-row table:style-name="row">
          <table:table-cell>{lines("Deliver to", "Gate", "Hall", "Shelf 9")}</table:table-cell>
        </table:table-row></table:table>"""
    files = [("offer.fodt", open_document("text", body, styles)), ("next.txt", b"Next")]
    done = read(mail(attachments=files), outputs=("pdfa",))
    assert "not_pdfa" not in [warning.code for warning in done.warnings]
    assert [page.part.name for page in done.pages] == [None, "offer.fodt", "offer.fodt", "next.txt"]
    assert done.names == [None, "offer.fodt", "next.txt"]
    assert done.pages[2].text.split("\n") == [
        *("Comments", "Comment by Ada: Too <low>", "Text that does not fit its box"),
        *("Terms of payment", "Net", "Within a month", "By transfer", "No cheques"),
        *("Deliver to", "Gate", "Hall", "Shelf 9"),
    ]


def test_speaker_notes_follow_the_slides_and_those_of_hidden_slides_do_not(read, libreoffice):
    def slide(content, notes, style=""):
        notes = box(lines(notes), more='presentation:class="notes"')
        return f"""<drawing:page drawing:style-name="{style}">{content}
            <presentation:notes>{notes}</presentation:notes></drawing:page>"""

    styles = """<style:style style:name="off" style:family="drawing-page">
        <style:drawing-page-properties presentation:visibility="hidden"/></style:style>"""
    comment = f"<officeooo:annotation><dc:creator>Ada</dc:creator>{lines('Why?')}"
    agenda = [f"Agenda item {n}" for n in range(60)]
    first = f"{box(lines('Plan'))}{box(lines('Parked'), '90cm')}{comment}</officeooo:annotation>"
    body = slide(first, "Smile") + slide("", "Secret", "off") + slide(box(lines(*agenda)), "")
    done = read(open_document("presentation", body, styles), outputs=("text",))
    assert "\n".join(page.text for page in done.pages[2:]).split("\n") == [
        *("Speaker notes", "Slide 1: Smile", "Comments", "Comment by Ada on slide 1: Why?"),
        *("Text that does not fit its box", *agenda),
    ]
    assert done.warnings[0].message.endswith(": text on or beside slide 1, slide 2.")


def test_powerpoints_threaded_comments_are_read_with_their_replies(tmp_path):
    def said(text):
        return f"<txBody><p><r><t>{text}</t></r></p></txBody>"

    reply = f'<replyLst><reply authorId="2">{said("Yes")}</reply></replyLst>'
    thread = f'<cmLst><cm authorId="1">{reply}{said("Is it final?")}</cm></cmLst>'
    authors = '<authorLst><author id="1" name="Ada"/><author id="2" name="Bo"/></authorLst>'
    parts = {"ppt/authors.xml": authors, "ppt/comments/modernComment_100_0.xml": thread}
    (path := tmp_path / "deck").write_bytes(archive(parts))
    shown = [text_of(appendix.comment(value).runs) for _, value in ooxml.missed_facts(path)]
    assert shown == ["Comment by Ada: Is it final?", "Comment by Bo: Yes"]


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


def test_a_sheets_footer_and_the_comments_of_its_visible_cells_follow_it(read, libreoffice):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet("Bill")
        sheet.write(0, 0, "Price")
        sheet.set_column(1, 1, options={"hidden": True})
        sheet.set_footer("&LBank account 4711&RPage &P")
        sheet.write_comment("A1", "Without tax")
        sheet.write_comment("B1", "Secret")
    done = read(content.getvalue(), outputs=("text",))
    assert done.text == "Bill\nPrice\nBank account 4711\nComment on cell A1, “Price”: Without tax"
    assert "the comment on cell B1 of the sheet Bill" in done.warnings[0].message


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

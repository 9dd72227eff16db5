"""E-mail, archives and portfolios."""

import io
import struct
import zipfile

import compressed_rtf
import pikepdf
import pytest
from asn1crypto import cms
from PIL import Image, ImageDraw

from docflow.pipeline import steps
from docflow.pipeline.options import Options
from ocr import DocumentError, limits
from tests.post import archive, compound_file, locked_archive, mail
from tests.printing import typeset

BILL, NOTE = typeset(["Invoice 4711 is due"]), typeset(["Delivery note 88"])


def changed(content, change=lambda pdf: None, **saving):
    with pikepdf.open(io.BytesIO(content)) as pdf:
        change(pdf)
        pdf.save(buffer := io.BytesIO(), **saving)
    return buffer.getvalue()


def test_a_message_comes_first_and_then_each_attachment_at_any_depth(read):
    inner = mail("Inner body", [("note.pdf", NOTE)], subject="Forwarded")
    packed = archive({"../a/list.txt": "Packed text", "__MACOSX/._list.txt": b"\0"})
    files = [
        ("Rechnung ü.pdf", BILL),
        ("tune.mp3", bytes(99)),
        ("fwd.eml", inner),
        ("x.zip", packed),
    ]
    done = read(mail("Grüße مرحبا", files, subject="Счёт 請求"), "wrong.pdf")
    assert done.pages[0].text.split("\n") == [
        "From: Zoë <zoe@example.org>",
        "To: post@example.org",
        "Subject: Счёт 請求",
        "Attachments: Rechnung ü.pdf, tune.mp3, fwd.eml, x.zip",
        "Grüße مرحبا",
    ]
    assert done.names == [None, "Rechnung ü.pdf", "fwd.eml", "note.pdf", "../a/list.txt"]
    ends = [page.lines[-1].text for page in done.pages[1:]]
    assert ends == ["Invoice 4711 is due", "Inner body", "Delivery note 88", "Packed text"]
    ((code, message),) = [(warning.code, warning.message) for warning in done.warnings]
    assert code == "member_unread" and "“tune.mp3” was not read (unsupported_type)" in message
    assert b"docflow-conversion" not in (done.folder / "searchable.pdf").read_bytes()


def test_a_picture_in_the_body_is_read_in_its_place(read):
    picture = Image.new("L", (900, 200), "white")
    ImageDraw.Draw(picture).text((40, 60), "Payment received", "black", font_size=60)
    picture.save(png := io.BytesIO(), "PNG")
    message = mail("Only in plain text")
    message.add_alternative('<p>Before</p><img src="cid:shot"><p>After</p>', subtype="html")
    message.get_payload(1).add_related(png.getvalue(), "image", "png", cid="<shot>")
    done = read(message)
    assert done.text.split("\n")[3:] == ["Before", "Payment received", "After"]


def test_signed_mail_is_opened_and_encrypted_mail_is_named(read):
    def wrapped(kind, content):
        envelope = cms.ContentInfo({"content_type": kind, "content": content})
        message = mail()
        message.set_content(envelope.dump(), "application", "pkcs7-mime", filename="smime.p7m")
        return message

    inside = {"content_type": "data", "content": bytes(mail("Signed", [("bill.pdf", BILL)]))}
    signed = {
        "version": 1,
        "digest_algorithms": [],
        "encap_content_info": inside,
        "signer_infos": [],
    }
    done = read(wrapped("signed_data", signed))
    assert (done.names, done.warnings) == ([None, "bill.pdf"], []) and "Signed" in done.text
    (warning,) = read(wrapped("enveloped_data", None)).warnings
    assert "encrypted for its recipient" in warning.message


def test_a_mailbox_gives_each_message(read):
    first, second = (bytes(mail("From here on", subject=subject)) for subject in "AB")
    separator = b"From zoe@example.org Sat Jan  2 10:00:00 2027\n"
    assert read(separator + first + b"\n" + separator + second).names == ["A.eml", "B.eml"]


def test_an_outlook_message_with_html_in_rtf_and_a_message_inside(read):
    def text(key, value):
        return {f"__substg1.0_{key}001F": value.encode("utf-16-le")}

    def properties(header, **numbers):
        rows = (struct.pack("<HH4xQ", 3, int(key[1:], 16), n) for key, n in numbers.items())
        return {"__properties_version1.0": bytes(header) + b"".join(rows)}

    body = (
        rb"{\rtf1\ansi\ansicpg1251\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <h1>}"
        rb"\htmlrtf {\b RTF only\htmlrtf0 \'d1\'f7\'b8\'f2 \u8364?5"
        rb"\htmlrtf }\htmlrtf0{\*\htmltag72 </h1>}}"
    )
    inner = properties(24) | text("0037", "Earlier") | text("1000", "Inner body")
    message = properties(32, x3FDE=50220, x8000=10**17, x0039=134_433_216_000_000_000) | {
        **text("0C1A", "Zoë"),
        **text("5D01", "zoe@example.org"),
        "__nameid_version1.0": {"__substg1.0_00030102": struct.pack("<IHH", 0x820D, 6, 0)},
        "__substg1.0_0037001E": "請求書".encode("cp932"),
        "__substg1.0_10090102": compressed_rtf.compress(body),
        "__recip_version1.0_#00000000": properties(8, x0C15=2) | text("39FE", "cc@example.org"),
        "__attach_version1.0_#00000000": text("3707", "a.txt") | {"__substg1.0_37010102": b"Text"},
        "__attach_version1.0_#00000001": {"__substg1.0_3701000D": inner},
    }
    done = read(compound_file(message))
    assert done.text.split("\n") == [
        "From: Zoë <zoe@example.org>",
        "Cc: cc@example.org",
        "Date: Sat, 02 Jan 2027 00:00:00 +0000",
        "Subject: 請求書",
        "Start: Wed, 21 Nov 1917 17:46:40 +0000",
        "Attachments: a.txt, Earlier.msg",
        *("Счёт €5", "Text", "Subject: Earlier", "Inner body"),
    ]


def test_winmail_dat_is_unwrapped(read):
    def attribute(name, data):
        return struct.pack("<BHHI", 2, name, 6, len(data)) + data + b"\0\0"

    parts = attribute(0x9002, bytes(14)), attribute(0x8010, b"bill.pdf\0"), attribute(0x800F, BILL)
    done = read(mail(attachments=[("winmail.dat", b"\x78\x9f\x3e\x22\0\0" + b"".join(parts))]))
    assert done.names == [None, "bill.pdf"] and done.pages[1].text == "Invoice 4711 is due"


def test_a_portfolio_gives_its_cover_and_its_files_with_their_embedded_xml(read):
    bill = changed(BILL, lambda pdf: pdf.attachments.update({"factur-x.xml": b"<Invoice/>"}))

    def collect(pdf):
        pdf.Root.Collection = pikepdf.Dictionary()
        pdf.attachments.update({"1.pdf": bill, "2.pdf": bill})

    done = read(changed(NOTE, collect))
    assert (done.names, done.warnings) == ([None, "1.pdf", "2.pdf"], [])
    with pikepdf.open(done.folder / "searchable.pdf") as pdf:
        files = pdf.attachments.values()
        found = [(f.obj.DocflowPart, f.filename, f.get_file().read_bytes()) for f in files]
    assert found == [(2, "factur-x.xml", b"<Invoice/>"), (3, "factur-x.xml", b"<Invoice/>")]


def test_a_layer_that_is_off_in_an_attachment_stays_off(read):
    def hide(pdf):
        layer = pdf.make_indirect(pikepdf.Dictionary(Type=pikepdf.Name.OCG, Name="Off"))
        pdf.Root.OCProperties = {"/OCGs": [layer], "/D": {"/OFF": [layer]}}
        pdf.pages[0].Resources.Properties = {"/Off": layer}
        pdf.pages[0].contents_add(b"/OC /Off BDC\n", prepend=True)
        pdf.pages[0].contents_add(b"\nEMC")

    done = read(archive({"a.pdf": NOTE, "b.pdf": changed(BILL, hide)}))
    assert done.text.strip() == "Delivery note 88"


def test_a_locked_attachment_stays_locked_in_every_stored_file(read):
    message = mail(
        attachments=[("pay.pdf", changed(BILL, encryption=pikepdf.Encryption("o", "pin")))]
    )
    (warning,) = read(message).warnings
    assert "password_required" in warning.message
    done = read(message, password="pin")
    assert "Invoice 4711" in done.text
    for path in (done.opened.replacement, done.folder / "searchable.pdf"):
        with pytest.raises(pikepdf.PasswordError):
            pikepdf.open(path)
    pikepdf.open(read(mail(), password="pin").folder / "searchable.pdf").close()


def test_only_a_complete_conversion_is_used_again(read, tmp_path):
    (source := tmp_path / "original").write_bytes(b"Converted anew")

    def pages_after(earlier):
        conversion = steps.Conversion(earlier=read(archive(earlier)).opened.replacement)
        return steps.open_file(source, Options(), tmp_path, conversion).pages

    assert pages_after({"a.pdf": BILL, "b.pdf": NOTE}) == 2
    assert pages_after({"a.pdf": BILL, "b.pdf": NOTE, "c.pdf": b"%PDF-"}) == 1


def nested(depth):
    return archive({"inner.zip": nested(depth - 1)} if depth else {"a.txt": "Text"})


def overstated():
    """A member that declares 2 GB, which is refused without being unpacked."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
        packed.writestr("zeros", b"0")
        packed.getinfo("zeros").file_size = 2**31
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("make", "code", "words"),
    [
        (lambda: nested(limits.MAX_DEPTH), "container_too_large", "nested"),
        (lambda: archive({f"{n}": "a" for n in range(501)}), "container_too_large", "500 files"),
        (lambda: mail(attachments=[("a.zip", overstated())]), "container_too_large", "1,024 MB"),
        (lambda: b"a\n" * 800_000, "too_many_pages", "10,000"),
        (lambda: archive({}), "empty_file", "no file"),
        (lambda: archive({"a.pdf": BILL[:300]}), "truncated_file", "No file in it"),
        (lambda: archive({"a.pdf": BILL})[:-30], "damaged_file", "cut short"),
    ],
)
def test_refusals(read, make, code, words):
    with pytest.raises(DocumentError, match=words) as refusal:
        read(make())
    assert refusal.value.code == code


def test_a_message_can_be_archived_as_pdfa(read):
    message = mail("<h1>Grüße 請求</h1><p>مرحبا \U000f0001", [("a.pdf", BILL)], subtype="html")
    done = read(message, outputs=("pdfa",))
    assert done.warnings == []
    assert pikepdf.open(done.folder / "searchable.pdf").open_metadata().pdfa_status == "2B"


def test_a_locked_archive_needs_its_password_and_gives_a_locked_pdf(read):
    locked = locked_archive("pay.pdf", BILL, "sésame")
    for password, code in (("", "password_required"), ("guess", "wrong_password")):
        with pytest.raises(DocumentError) as refusal:
            read(locked, password=password)
        assert refusal.value.code == code
    message = mail(attachments=[("pay.zip", locked), ("note.pdf", NOTE)])
    without = read(message, outputs=("text",))
    assert without.names == [None, "note.pdf"]
    assert "“pay.pdf” in “pay.zip” was not read (password_required)" in without.warnings[0].message

    done = read(message, password="sésame", outputs=("pdf",))

    assert (done.pages[1].text, done.warnings) == ("Invoice 4711 is due", [])
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(done.folder / "searchable.pdf")


def test_a_message_that_is_cut_off_between_attachments_says_so(read):
    whole = bytes(mail(attachments=[("bill.pdf", BILL), ("note.pdf", NOTE)]))
    done = read(whole[: whole.rindex(b"\n--", 0, whole.index(b"note.pdf"))], outputs=("text",))
    assert done.names == [None, "bill.pdf"]
    assert "(truncated_file). The message stops short" in done.warnings[0].message
